package impact

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// In these texts "<old|new>" is what differs between the two sides.
func sideOf(t *testing.T, text string, which int) side.Side {
	var whole strings.Builder
	for text != "" {
		before, rest, _ := strings.Cut(text, "<")
		both, after, _ := strings.Cut(rest, ">")
		whole.WriteString(before + append(strings.Split(both, "|"), "")[which])
		text = after
	}
	objects, err := manifest.Parse(whole.String(), manifest.Options{Namespace: "shop"})
	require.NoError(t, err)
	return side.Side{Objects: objects}
}

func subjectOf(t *testing.T, documents ...string) Subject {
	text := strings.Join(documents, "\n---\n")
	s := Subject{From: sideOf(t, text, 0), To: sideOf(t, text, 1)}
	changes := diff.Objects(s.From.Objects, s.To.Objects, diff.Options{Secrets: diff.Show}).Changes
	s.Changes = func() []plan.Change { return changes }
	s.Release = plan.Release{
		Name: "web", Operation: plan.Upgrade, Status: plan.Unchanged, Changes: changes,
		From: &plan.Chart{Name: "shop", Version: "1.0.0", AppVersion: "3.1"}, To: &plan.Chart{Name: "shop", Version: "1.0.0", AppVersion: "3.1"},
	}
	if len(changes) > 0 {
		s.Release.Status, s.Release.To.Version, s.Release.To.AppVersion = plan.Changed, "1.1.0", "3.2"
	}
	return s
}

func told(subjects ...Subject) string {
	verdict := Of(subjects)[0]
	return string(verdict.Impact) + ": " + verdict.Reason
}

func object(apiVersion, kind, metadata, rest string) string {
	return "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: web, " + metadata + "}, " + rest + "}"
}

func configMap(metadata, data string) string {
	return object("v1", "ConfigMap", metadata, "data: {"+data+"}")
}

func template(metadata, container string) string {
	return "template: {metadata: {" + metadata + "}, spec: {containers: [{name: web, " + container + "}]}}"
}

func deployment(podMetadata, container string) string {
	return object("apps/v1", "Deployment", "", "spec: {"+template(podMetadata, container)+"}")
}

const (
	chartLabel = "labels: {helm.sh/chart: <shop-1.0.0|shop-1.1.0>}"
	sameImage  = "image: 'web:1.2.3'"
	newImage   = "image: 'web:<1.2.3|1.3.0>'"
	checksum   = "annotations: {checksum/config: <aa|bb>}"
)

func TestChanges(t *testing.T) {
	versioned := deployment("labels: {version: <1.2.3|1.3.0>}", newImage)
	for _, c := range []struct {
		want      string
		documents []string
	}{
		{"none", []string{configMap("", "a: b")}},
		{"metadata: comments", []string{"<# a|# b>\n" + configMap("", "a: b")}},
		{"metadata", []string{configMap(chartLabel, "a: b")}},
		{"metadata", []string{configMap("annotations: {example.com/version: <v3.1|v3.2>}", "")}},
		{"metadata", []string{object("apiextensions.k8s.io/v1", "CustomResourceDefinition", chartLabel, "spec: {}")}},
		{"metadata", []string{object("batch/v1", "CronJob", "", "spec: {jobTemplate: {metadata: {"+chartLabel+"}, spec: {"+template(chartLabel, sameImage)+"}}}")}},
		{"images", []string{deployment("", newImage)}},
		{"images", []string{versioned}},
		{"images", []string{deployment(chartLabel+", "+checksum, newImage), configMap(chartLabel, "a: b")}},
		{"images", []string{deployment("", newImage+", env: [{name: SENTRY_RELEASE, value: <1.2.3|1.3.0>}]")}},
		{"images", []string{object("batch/v1", "CronJob", "", "spec: {jobTemplate: {spec: {"+template("", newImage)+"}}}")}},

		{"review: ConfigMap shop/web is added", []string{"<|" + configMap("", "") + ">"}},
		{"review: ConfigMap shop/web is removed", []string{"<" + configMap("", "") + "|>"}},
		{"review: ConfigMap shop/web changes data$", []string{configMap(chartLabel, "hunter2: <a|b>")}},
		{"review: Secret shop/web changes stringData$", []string{object("v1", "Secret", "", "stringData: {a: <b|c>}")}},
		{"review: .* changes data$", []string{configMap("", newImage)}},
		{"review: .* changes metadata.labels.team", []string{configMap("labels: {team: <a|b>}", "")}},
		{"review: .*proxy-http-version", []string{configMap("annotations: {nginx.ingress.kubernetes.io/proxy-http-version: <'1.0'|'1.1'>}", "")}},
		{"review: .*enforce-version", []string{configMap("labels: {pod-security.kubernetes.io/enforce-version: <v1.30|v1.31>}", "")}},
		{"review: .* changes apiVersion", []string{object("<example.com/v1|example.com/v2>", "Thing", "", "")}},
		{"review: .* changes spec.scope", []string{object("apiextensions.k8s.io/v1", "CustomResourceDefinition", chartLabel, "spec: {scope: <Cluster|Namespaced>}")}},
		{"review: .* changes spec.image", []string{object("example.com/v1", "Database", "", "spec: {"+newImage+"}")}},
		{"review: .* changes spec.template", []string{object("example.com/v1", "Deployment", "", "spec: {"+template("", newImage)+"}")}},
		{"review: Job shop/web changes", []string{object("batch/v1", "Job", "", "spec: {"+template("", newImage)+"}")}},
		{"review: .* changes spec.volumeClaimTemplates", []string{object("apps/v1", "StatefulSet", "", "spec: {volumeClaimTemplates: [{metadata: {"+chartLabel+"}}]}")}},
		{"review: .* restarts with no new image", []string{deployment(chartLabel, sameImage)}},
		{"review: .* restarts with no new image", []string{deployment(checksum, sameImage), configMap(chartLabel, "")}},
		{"review: .* restarts with no new image", []string{deployment("", newImage), strings.Replace(deployment(chartLabel, sameImage), "web", "db", 1)}},
		{"review: .*checksum/config", []string{deployment(checksum, newImage)}},
		{"review: .* changes data$", []string{deployment(checksum, newImage), configMap("", "a: <b|c>")}},
		{"review: .*args", []string{deployment("", newImage+", args: [<a, b|b, a>]")}},
		{"review: .*resources", []string{deployment("", newImage+"<|, resources: null>")}},
		{"review: .*env", []string{deployment("", newImage+", env: [{name: SCHEMA_VERSION, value: <'7'|'8'>}]")}},
		{"review: .* major version", []string{deployment("", "image: 'web:<1.2.3|2.0.0>'")}},
		{"review: .* by which Service web selects", []string{versioned, object("v1", "Service", "", "spec: {selector: {version: 1.2.3}}")}},
		{"review: .* by which DestinationRule web", []string{versioned, object("networking.istio.io/v1", "DestinationRule", "", "spec: {subsets: [{labels: {version: 1.2.3}}]}")}},
		{"review: .* by which Monitor web", []string{configMap(chartLabel, ""), object("example.com/v1", "Monitor", "", "spec: {of: {matchExpressions: [{key: helm.sh/chart}]}}")}},
		{"review: .* by which Deployment web", []string{configMap(chartLabel, ""), deployment("", sameImage+", args: [--only=helm.sh/chart=shop-1.0.0]")}},
		{"images", []string{versioned, object("v1", "Service", "", "spec: {selector: {app: web}}"), configMap("", "version: '2'")}},
	} {
		assert.Regexp(t, "^"+c.want, told(subjectOf(t, c.documents...)), c.documents)
	}
}

func TestImages(t *testing.T) {
	for images, want := range map[string]string{
		"a:1.2.3 a:1.2.4": "", "a:v1.9.0 a:v1.10.0": "", "a:1.27 a:1.28": "", "a:0.3.1 a:0.3.2": "", "a:2025.1.0 a:2025.1.3": "",
		"r:5000/a:1.2.3-alpine r:5000/a:1.3.0-alpine": "", "a:7.2.4-debian-12-r9 a:7.2.5-debian-12-r0": "", "a:1.0.0-r9 a:1.0.0-r10": "",
		"a:1.2.3@sha256:aa a:1.2.4@sha256:bb": "", "a:1.2.3 a:1.2.4@sha256:bb": "",

		"a:1.2.3 b:1.2.4": "repository", "a:1.2.3 mirror/a:1.2.3": "repository", "r:5000/a r:5001/a": "repository",
		"a:1.2.3@sha256:aa a:1.2.3@sha256:bb": "only in its digest", "a@sha256:aa a@sha256:bb": "only in its digest",
		"a:1.2.3@sha256:aa a:1.2.4": "no longer pinned", "a:1.2.3@sha256:aa a:1.2.4@sha256:aa": "keeps the old",
		"a:1.2.3 a:latest": "no version", "a:latest a:1.2.3": "no version", "a:1.2.3 a": "no version", "a:16 a:17": "no version",
		"a:1234567 a:2345678": "no version", "a:sha-1a2b a:sha-3c4d": "no version", "a:1.2.3 a:1.3.0rc1": "no version",
		"a:1.2.3 a:1.3.0-rc.1": "pre-release", "a:1.3.0-rc.1 a:1.3.0": "pre-release", "a:1.2.3-beta a:1.2.4-beta": "pre-release",
		"a:1.2.3-alpine a:1.2.4-bookworm": "variant", "a:1.2.3-alpine a:1.2.4": "variant", "a:1.2.3-debian-11-r1 a:1.2.4-debian-12-r1": "variant",
		"a:1.2.3 a:1.3": "form", "a:1.2.3 a:v1.2.4": "form",
		"a:1.10.0 a:1.9.0": "not go up", "a:1.0.0-r10 a:1.0.0-r9": "not go up", "a:2.0.0 a:1.9.9": "not go up",
		"a:1.9.9 a:2.0.0": "major", "a:0.3.9 a:0.4.0": "major", "a:0.0.1 a:0.0.2": "major", "a:0.9.0 a:1.0.0": "major", "a:0.0.0 a:0.0.1": "major",
		"a:2025.1.3 a:2025.2.0": "major", "a:24.04 a:24.10": "major",
	} {
		before, after, _ := strings.Cut(images, " ")
		doubt := imageDoubt(admission.ParseImage(before), admission.ParseImage(after))
		assert.Contains(t, doubt, want, images)
		assert.Equal(t, want == "", doubt == "", "%s: %s", images, doubt)
	}
}

func TestWhatADeployDoesBesides(t *testing.T) {
	hook := []plan.Hook{{Event: "pre-upgrade", Kind: "Job", Name: "migrate"}}
	rendered := func(s *Subject, edition string) {
		s.From.Rendering, s.To.Rendering = &side.Rendering{Chart: &helm.Chart{}}, &side.Rendering{Chart: &helm.Chart{}}
		s.From.Chart, s.To.Chart = &plan.Chart{Version: "1.0.0"}, &plan.Chart{Version: edition}
	}
	crds := func(text string) func(*Subject) {
		return func(s *Subject) {
			rendered(s, "1.0.0")
			s.From.CRDs, s.To.CRDs = sideOf(t, text, 0).Objects, sideOf(t, text, 1).Objects
		}
	}
	finding := func(findings ...plan.Finding) func(*Subject) {
		return func(s *Subject) { s.Release.Findings = findings }
	}
	warning := plan.Finding{Code: plan.DataLoss, Severity: plan.Warning}
	accepted := plan.Finding{Code: plan.DataLoss, Severity: plan.Warning, Accepted: true}
	edit := plan.Finding{Code: plan.RulesChanged, Severity: plan.Warning, Accepted: true}
	for name, c := range map[string]struct {
		edit func(*Subject)
		// These are the verdicts beside a new image, and beside no change.
		bumped, same string
	}{
		"a hook":                {func(s *Subject) { s.Release.Hooks = hook }, "review: the pre-upgrade hook Job migrate runs", "none"},
		"a hook of a new chart": {func(s *Subject) { s.Release.Hooks, s.Release.To.Version = hook, "2.0.0" }, "review", "review"},
		"a hook of new values":  {func(s *Subject) { s.Release.Hooks, s.To.Values = hook, map[string]any{"a": 1} }, "review", "review"},
		"a side effect":         {func(s *Subject) { s.SideEffect = "a program runs" }, "review: a program runs", "none"},
		"other flags":           {func(s *Subject) { s.DeployedOtherwise = true }, "review", "review"},
		"a new ciphertext":      {func(s *Subject) { s.ChangesRecord = true }, "review", "review"},
		"an install":            {func(s *Subject) { s.ChangesRecord, s.Release.Operation = true, plan.Install }, "review: it is installed", "review"},
		"an error":              {func(s *Subject) { s.Release.Status = plan.Failed }, "review", "review"},
		"no comparison":         {func(s *Subject) { s.Changes = nil }, "review", "none"},
		"other crds/":           {crds(configMap("", "a: <b|c>")), "review: the chart's crds/", "review"},
		"relabelled crds/":      {crds(configMap(chartLabel, "")), "images", "none"},

		"a warning":            {finding(warning), "review: it has the warning data-loss", "review"},
		"an old warning":       {finding(plan.Finding{Code: plan.ValueUnused, Severity: plan.Warning, Existing: true}), "images", "none"},
		"an accepted warning":  {finding(accepted), "images", "none"},
		"an accepted edit":     {finding(edit), "images", "none"},
		"accepted by the edit": {finding(edit, accepted), "review", "review"},
		"a note":               {finding(plan.Finding{Code: plan.Restarts, Severity: plan.Note}), "images", "none"},
		"downtime":             {finding(plan.Finding{Code: plan.Downtime, Severity: plan.Note, Existing: true}), "review", "review"},
		"other resources":      {finding(plan.Finding{Code: plan.OtherResources, Severity: plan.Note}), "review", "review"},
		"a new doubt":          {finding(plan.Finding{Code: plan.NotChecked, Severity: plan.Note}), "review", "review"},
		"an old doubt":         {finding(plan.Finding{Code: plan.NotChecked, Severity: plan.Note, Existing: true}), "review", "none"},
		"an edit in doubt": {func(s *Subject) {
			rendered(s, "edited")
			s.Release.Findings = []plan.Finding{{Code: plan.NotChecked, Severity: plan.Note, Existing: true}}
		}, "review", "review"},
		"old random values": {finding(plan.Finding{Code: plan.UnstableRender, Severity: plan.Warning, Existing: true}), "review", "none"},
	} {
		for image, want := range map[string]string{newImage: c.bumped, sameImage: c.same} {
			subject := subjectOf(t, deployment("", image))
			c.edit(&subject)
			assert.Regexp(t, "^"+want, told(subject), name)
		}
	}
}

func TestAnIgnoredChangeCounts(t *testing.T) {
	for document, want := range map[string]string{configMap("", "a: <b|c>"): "review: .*only ignored", configMap(chartLabel, ""): "metadata"} {
		subject := subjectOf(t, document)
		subject.Release.Status, subject.Release.Changes = plan.Unchanged, nil
		assert.Regexp(t, want, told(subject))
	}
}

func TestADeclarationIsJudgedByWhatItDeploys(t *testing.T) {
	release := func(spec string) string {
		return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "", "spec: {"+spec+"}")
	}
	application := func(spec string) string { return object("argoproj.io/v1alpha1", "Application", "", "spec: {"+spec+"}") }
	version, values := release("chart: {spec: {version: <1.0.0|1.1.0>}}"), release("values: {tag: <1.2.3|1.3.0>}")
	repository := object("source.toolkit.fluxcd.io/v1", "OCIRepository", "", "spec: {ref: {tag: <1.0.0|1.1.0>}}")
	bumped, same, other := deployment("", newImage), deployment("", sameImage), configMap("", "a: <b|c>")
	unread := func(s *Subject) {
		s.Release.Findings = []plan.Finding{{Code: plan.NotChecked, Severity: plan.Note, Existing: true}}
	}
	for _, c := range []struct {
		want, parent, child string
		edit                func(child *Subject)
	}{
		{"images", version, bumped, nil},
		{"images", values, bumped, nil},
		{"metadata", values, same, nil},
		{"images", repository + "\n---\n" + release("chartRef: {kind: OCIRepository, name: web}"), bumped, nil},
		{"images", application("sources: [{targetRevision: <1.0.0|1.1.0>}]"), bumped, nil},
		{"review: ConfigMap", version, other, nil},
		{"review: .* does not show", version, same, nil},
		{"review: .* does not show", repository, bumped, nil},
		{"review: .* does not show", values, same, unread},
		{"review: .* does not show", values, same, func(s *Subject) { s.Changes = nil }},
		{"review: .* does not show", values, bumped, func(s *Subject) { s.Release.Target = "another" }},
		{"review: it could not", values, same, func(s *Subject) { s.Release.Status = plan.Failed }},
		{"review: .* a range", release("chart: {spec: {version: <1.0.0|1.x>}}"), bumped, nil},
		{"review: .* a branch", application("source: {targetRevision: <v1.0.0|main>}"), bumped, nil},
		{"review: .* changes spec.suspend", release("suspend: <false|true>"), bumped, nil},
		{"review: .* changes spec.source.repoURL", application("source: {repoURL: <a|b>}"), bumped, nil},
	} {
		parent, child := subjectOf(t, c.parent), subjectOf(t, c.child)
		child.Release.DeclaredBy = new(diff.Name(parent.To.Objects[len(parent.To.Objects)-1]))
		if c.parent == repository {
			child.Release.DeclaredBy = nil
		}
		if c.edit != nil {
			c.edit(&child)
		}
		// A doubt about the parent's other objects has no bearing on these.
		parent.Release.From, parent.Release.To = nil, nil
		unread(&parent)
		assert.Regexp(t, "^"+c.want, told(parent, child), c.parent)
	}
}

func TestASavedImpactNeverGoesDown(t *testing.T) {
	changes, warned := []plan.Change{{}}, []plan.Finding{{Code: plan.DataLoss, Severity: plan.Warning}}
	for i, c := range []struct {
		want plan.Impact
		plan.Release
	}{
		{plan.ImpactImages, plan.Release{Status: plan.Changed, Impact: plan.ImpactImages, Changes: changes}},
		{plan.ImpactReview, plan.Release{Status: plan.Unchanged, Impact: plan.ImpactReview}},
		{plan.ImpactReview, plan.Release{Status: plan.Changed, Impact: plan.ImpactImages, Findings: warned}},
		{plan.ImpactReview, plan.Release{Status: plan.Changed, Impact: plan.ImpactNone, Changes: changes}},
		{plan.ImpactReview, plan.Release{Status: plan.Changed, Impact: "trivial"}},
		{plan.ImpactReview, plan.Release{Status: plan.Changed}},
		{plan.ImpactReview, plan.Release{Status: plan.Unchanged, Ignored: 1}},
		{plan.ImpactNone, plan.Release{Status: plan.Unchanged}},
	} {
		assert.Equal(t, c.want, OfSaved(c.Release).Impact, i)
	}
}
