package rollout

import (
	"regexp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/helm-diff2/helm-diff2/plan"
)

// remedy does to a chart what a user would who reads a piece of advice. One that leaves the chart as it is does not apply.
type remedy struct {
	advice string
	// follow is nil for words that ask for no change to the chart.
	follow func(*patient)
}

// patient is a copy of the new chart, with the parts that a finding is about. A part that a side lacks is a blank one.
type patient struct {
	scenario
	chart *chart
	// then holds what is deployed after it.
	then []chart
	// quoted holds the groups of the advice's pattern.
	quoted []string

	object               string
	workload, wasRunning *workload
	service, wasServing  *service
}

func newPatient(s scenario, finding plan.Finding, quoted []string) *patient {
	p := &patient{scenario: copyOf(s), chart: new(copyOf(s.New)), quoted: quoted, object: finding.Object.Name}
	p.service, p.wasServing = p.chart.service(p.object), p.Old.service(p.object)
	id := finding.Object.Kind + "/" + p.object
	if named := regexp.MustCompile(`(Deployment|StatefulSet|DaemonSet) ([a-z-]+)`).FindStringSubmatch(finding.Message); named != nil {
		id = named[1] + "/" + named[2]
	}
	// A workload keeps its port when it is renamed.
	port := max(p.Old.workload(id).Port, p.chart.workload(id).Port)
	p.workload, p.wasRunning = p.chart.onPort(port), p.Old.onPort(port)
	return p
}

func (p *patient) thenTheRest() { p.then = []chart{p.New} }

func (p *patient) keepName() {
	p.chart.servicesOf(p.workload, func(s *service) { s.Selector["app"] = p.wasRunning.App })
	p.workload.Name, p.workload.App = p.wasRunning.Name, p.wasRunning.App
}

func (p *patient) keepOldWorkload() {
	old := *p.wasRunning
	old.Budget, old.ReadsFrom = nil, p.chart.Config.Name
	p.chart.Workloads = append(p.chart.Workloads, old)
}

func remedies() []remedy {
	return slices.Concat(serviceRemedies(), workloadRemedies(), []remedy{
		{`Mend what the finding on that workload names|Deploy when a pause does least harm|A rollout may not replace these pods|Restart them after`, nil},
		{`hook run only at the install`, func(p *patient) { p.chart.OnlyAtInstall = true }},
		{`Give it maxUnavailable: 1 and no minAvailable`, func(p *patient) { p.chart.withBudget(p.object).Budget = fields{"maxUnavailable": 1} }},
		{`Give it minAvailable: (\d+)`, func(p *patient) {
			p.chart.withBudget(p.object).Budget = fields{"minAvailable": intstr.Parse(p.quoted[0])}
		}},
	})
}

func serviceRemedies() []remedy {
	return []remedy{
		{`Make its selector and the labels of the pods agree`, func(p *patient) { p.service.Selector = map[string]string{"app": p.workload.App} }},
		{`Make its targetPort and the name of the container's port agree`, func(p *patient) { p.service.Target = p.workload.PortName }},
		{`or give the targetPort as a number`, func(p *patient) { p.service.Target = p.workload.Port }},
		{`Keep its selector and targetPort until`, func(p *patient) { p.service.Selector, p.service.Target = p.wasServing.Selector, p.wasServing.Target }},
		{`Select only on labels that the old and the new pods share`, func(p *patient) { p.service.Selector = map[string]string{"app": p.workload.App} }},
		{`label the pods in one deploy, and select on that in the next`, func(p *patient) {
			p.service.Selector = map[string]string{"app": p.workload.App}
			p.thenTheRest()
		}},
		{`Give the targetPort as a number in this deploy`, func(p *patient) { p.service.Target = p.workload.Port; p.thenTheRest() }},
		{`Keep the workload,`, (*patient).keepOldWorkload},
		{`Keep its name,`, (*patient).keepName},
		{`keep it beside the new workload in this deploy`, func(p *patient) { p.keepOldWorkload(); p.thenTheRest() }},
		{`its targetPort as a name that only the serving pods have`, func(p *patient) {
			for _, w := range p.chart.Workloads {
				if w.Port != p.workload.Port {
					p.service.Target = w.PortName
				}
			}
		}},
		{`Keep type: LoadBalancer`, func(p *patient) { p.service.Type = "LoadBalancer" }},
		{`Keep the Service under its name`, func(p *patient) { p.chart.Services = append(p.chart.Services, *p.wasServing) }},
	}
}

func workloadRemedies() []remedy {
	return []remedy{
		{`(?:at once, |stop first: )set .* maxSurge: (\d+) and maxUnavailable: (\d+%?)`, func(p *patient) { p.workload.Strategy = rolling(intstr.Parse(p.quoted[0]), intstr.Parse(p.quoted[1])) }},
		{`set its strategy's type to RollingUpdate`, func(p *patient) { p.workload.Strategy = fields{"type": "RollingUpdate"} }},
		{`Set its maxUnavailable to 1`, func(p *patient) { p.workload.Strategy = rolling(0, 1) }},
		{`run two behind the Service`, func(p *patient) {
			if p.workload.mostPods(p.Nodes) > 1 {
				p.workload.Replicas = new(2)
			}
		}},
		{`keep its replicas, or for a DaemonSet the nodes`, func(p *patient) {
			p.workload.Replicas, p.workload.Disk, p.workload.Tolerates = p.wasRunning.Replicas, p.wasRunning.Disk, p.wasRunning.Tolerates
		}},
		{`Let it run on the old and the new nodes in this deploy`, func(p *patient) {
			p.workload.Disk, p.workload.Tolerates = "", p.workload.Tolerates || p.wasRunning.Tolerates
			p.thenTheRest()
		}},
		{`Run one replica`, func(p *patient) { p.workload.Replicas = new(1) }},
		{`Run no more replicas than.*?(maxSurge: 0 and maxUnavailable: 1|$)`, func(p *patient) {
			if p.workload.Replicas = new(p.workload.mostPods(p.Nodes)); p.quoted[0] != "" {
				p.workload.Strategy = rolling(0, 1)
			}
		}},
		{`drop the hostPort`, func(p *patient) { p.workload.HostPort = false }},
		{`Correct their nodeSelector`, func(p *patient) { p.workload.Disk = p.wasRunning.Disk }},
		{`Give them the toleration`, func(p *patient) { p.workload.Tolerates = true }},
		{`Lower the request`, func(p *patient) { p.workload.CPU = smallCPU }},
		{`Put a checksum`, func(p *patient) { p.workload.Checksum = true }},
		{`set spec.replicas to (\d+)`, func(p *patient) {
			count, _ := strconv.Atoi(p.quoted[0]) // The pattern admits only digits.
			p.workload.Replicas = &count
		}},
		{`Mount the old claim .* or keep the names`, func(p *patient) { p.workload.Unmounted = false; p.keepName() }},
	}
}
