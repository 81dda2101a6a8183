package rollout

import "slices"

// edit changes a chart, most often in one of its workloads. It may find nothing to change.
type edit struct {
	name  string
	apply func(d dice, c *chart, w *workload)
}

func edits() []edit {
	newImage := edit{"new image", func(_ dice, _ *chart, w *workload) { w.Image++ }}
	newColour := edit{"a key changes", func(_ dice, c *chart, _ *workload) { c.Config.Colour += "ish" }}
	return slices.Concat([]edit{newImage, newImage, newImage, newImage, newImage, newColour, newColour}, workloadEdits(), podEdits(), serviceEdits(), []edit{
		{"another key changes", func(_ dice, c *chart, _ *workload) { c.Config.Size += "er" }},
		{"the configuration is renamed", func(d dice, c *chart, _ *workload) {
			c.Config.Name = "options"
			for i := range c.Workloads {
				c.Workloads[i].ReadsFrom = pick(d, "options", "options", "settings")
			}
		}},
	})
}

func workloadEdits() []edit {
	return []edit{
		{"a workload is renamed", func(_ dice, _ *chart, w *workload) { w.Name += "-x" }},
		{"a workload is renamed with its labels", func(_ dice, c *chart, w *workload) {
			c.servicesOf(w, func(s *service) { s.Selector["app"] += "-y" })
			w.Name, w.App = w.Name+"-y", w.App+"-y"
		}},
		{"a workload leaves", func(d dice, c *chart, w *workload) {
			if gone := *w; len(c.Workloads) > 1 {
				c.Workloads = slices.DeleteFunc(c.Workloads, func(other workload) bool { return other.Name == gone.Name })
				if d.oneIn(2) {
					c.Services = slices.DeleteFunc(c.Services, func(s service) bool { return s.Selector["app"] == gone.App })
				}
			}
		}},
		{"other replicas", func(d dice, _ *chart, w *workload) {
			if w.Kind != daemonSet {
				w.Replicas = pick(d, nil, nil, new(1), new(w.count()+1), new(max(1, w.count()-1)))
			}
		}},
		{"another strategy", func(d dice, _ *chart, w *workload) { w.Strategy, w.Image = d.strategy(w.Kind), w.Image+1 }},
		{"another budget", func(d dice, _ *chart, w *workload) { w.Budget = d.budget(w.Kind) }},
	}
}

func podEdits() []edit {
	return []edit{
		{"new version label", func(_ dice, c *chart, w *workload) {
			w.Version += "1"
			c.servicesOf(w, func(s *service) {
				if s.Selector["version"] != "" {
					s.Selector["version"] = w.Version
				}
			})
		}},
		{"a port is renamed", func(d dice, c *chart, w *workload) {
			was := w.PortName
			if w.PortName = "tcp-" + w.App; !d.oneIn(3) {
				c.servicesOf(w, func(s *service) {
					if s.Target == was {
						s.Target = w.PortName
					}
				})
			}
		}},
		{"pods take a whole node", func(d dice, _ *chart, w *workload) { d.takeWholeNode(w) }},
		{"pods grow too large", func(_ dice, _ *chart, w *workload) { w.CPU = hugeCPU }},
		{"pods ask for other nodes", func(d dice, _ *chart, w *workload) { w.Disk = pick(d, "", "ssd", "hdd", "tape") }},
		{"a toleration comes or goes", func(_ dice, _ *chart, w *workload) { w.Tolerates = !w.Tolerates }},
		{"a claim is no longer mounted", func(_ dice, _ *chart, w *workload) { w.Unmounted = true }},
	}
}

func serviceEdits() []edit {
	each := func(name string, apply func(dice, *service, *workload)) edit {
		return edit{name, func(d dice, c *chart, w *workload) { c.servicesOf(w, func(s *service) { apply(d, s, w) }) }}
	}
	return []edit{
		each("a Service selects a label that no pod has", func(_ dice, s *service, _ *workload) { s.Selector["tier"] = "front" }),
		each("a Service selects the version too", func(_ dice, s *service, w *workload) { s.Selector["version"] = w.Version }),
		each("a Service selects all pods", func(_ dice, s *service, _ *workload) { s.Selector = map[string]string{"part-of": "shop"} }),
		each("a Service spells its target otherwise", func(d dice, s *service, w *workload) { s.Target = pick[any](d, w.Port, w.PortName) }),
		each("a Service is renamed", func(_ dice, s *service, _ *workload) { s.Name += "-z" }),
		each("a Service has another type", func(d dice, s *service, _ *workload) { s.Type = pick(d, "ClusterIP", "NodePort", "LoadBalancer") }),
		each("a Service gains a port", func(_ dice, s *service, _ *workload) { s.SecondPort = true }),
	}
}

// servicesOf visits those that select the workload by its label app.
func (c chart) servicesOf(w *workload, visit func(*service)) {
	for i := range c.Services {
		if c.Services[i].Selector["app"] == w.App {
			visit(&c.Services[i])
		}
	}
}
