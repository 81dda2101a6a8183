package rollout

// knownCase tests the oracle itself: Kubernetes' manual says what harm it does.
type knownCase struct {
	scenario scenario
	harm     string
}

func knownCases() map[string]knownCase {
	// Each starts from two pods behind a Service, on two nodes.
	known := func(harm string, both, edit func(*chart, *workload)) knownCase {
		s := scenario{Helm: 3, Nodes: make([]node, 2), Old: chart{
			Config:    config{Kind: "ConfigMap", Name: "settings", Colour: "blue"},
			Workloads: []workload{{Kind: deployment, Name: "web", App: "web", Replicas: new(2), PortName: "http", Port: 8080, CPU: smallCPU, ReadsFrom: "settings"}},
			Services:  []service{{Name: "web", Type: "LoadBalancer", Selector: map[string]string{"app": "web"}, Target: "http"}},
		}}
		both(&s.Old, &s.Old.Workloads[0])
		s.New = copyOf(s.Old)
		edit(&s.New, &s.New.Workloads[0])
		return knownCase{s, harm}
	}
	same := func(*chart, *workload) {}
	newImage := func(_ *chart, w *workload) { w.Image++ }
	newColour := func(c *chart, _ *workload) { c.Config.Colour = "red" }
	const down, stuck = "downtime Service/web", "rollout-stuck Deployment/web"
	return map[string]knownCase{
		"rolling":          known("", same, newImage),
		"Recreate":         known(down, func(_ *chart, w *workload) { w.Strategy = fields{"type": "Recreate"} }, newImage),
		"all unavailable":  known(down, func(_ *chart, w *workload) { w.Strategy = rolling(1, 2) }, newImage),
		"two in turn":      known("", func(_ *chart, w *workload) { w.Kind = statefulSet }, newImage),
		"one in turn":      known(down, func(_ *chart, w *workload) { w.Kind, w.Replicas = statefulSet, nil }, newImage),
		"on each node":     known("", func(_ *chart, w *workload) { w.Kind, w.Replicas = daemonSet, nil }, newImage),
		"renamed":          known(down, same, func(_ *chart, w *workload) { w.Name = "front" }),
		"port renamed":     known("no-endpoints Service/web", same, func(_ *chart, w *workload) { w.PortName = "web" }),
		"host port":        known(stuck, func(_ *chart, w *workload) { w.HostPort = true }, newImage),
		"host port, freed": known("", func(_ *chart, w *workload) { w.HostPort, w.Strategy = true, rolling(1, 1) }, newImage),
		"claim of one pod": known(stuck, func(_ *chart, w *workload) { w.Claim, w.Replicas = "ReadWriteOncePod", nil }, newImage),
		"unmounted":        known("data-left-behind", func(_ *chart, w *workload) { w.Claim = "ReadWriteMany" }, func(_ *chart, w *workload) { w.Unmounted = true }),
		"variable":         known("stale-config Deployment/web", func(_ *chart, w *workload) { w.Reads = oneVariable }, newColour),
		"mounted files":    known("", func(_ *chart, w *workload) { w.Reads = allFiles }, newColour),
		"hook account":     known("token-revoked Deployment/web", func(c *chart, _ *workload) { c.HookAccount = true }, newColour),
		"no replicas":      known("replicas-reset Deployment/web", same, func(_ *chart, w *workload) { w.Replicas = nil }),
		"full budget":      known("drain-blocked PodDisruptionBudget/budget-8080", same, func(_ *chart, w *workload) { w.Budget = fields{"minAvailable": 2} }),
		"no balancer":      known("address-changes Service/web", same, func(c *chart, _ *workload) { c.Services[0].Type = "ClusterIP" }),
	}
}
