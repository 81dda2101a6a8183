package terraform

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	sdk "github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/plan"
)

type tree = map[string]any

func recorded(status string, values tree) deploy.State {
	last := &sdk.Release{Status: status, Values: values, Chart: plan.Chart{Revision: 4}}
	return deploy.State{History: store.History{Last: last, Revisions: 4}}
}

func TestCreatingAReleaseThatHasRecords(t *testing.T) {
	for _, c := range []struct {
		status   string
		resource Resource
		want     string
	}{
		{"deployed", Resource{}, "refused"},
		{"failed", Resource{}, "refused"},
		{"uninstalled", Resource{}, "refused"},
		{"deployed", Resource{ReusesName: true}, "refused"},
		{"failed", Resource{ReusesName: true}, "install"},
		{"uninstalled", Resource{ReusesName: true}, "install"},
		{"deployed", Resource{UpgradeInstall: true}, "upgrade"},
		{"failed", Resource{UpgradeInstall: true, ReusesName: true}, "upgrade"},
		{"uninstalled", Resource{UpgradeInstall: true}, "refused"},
	} {
		_, from, r := c.resource.creation(deploy.Job{}, recorded(c.status, nil))
		got := "upgrade"
		if _, refused := deploy.Find[deploy.NameInUse](r.Notes); refused {
			got = "refused"
		} else if from.History.Baseline() == nil {
			got = "install"
		}
		assert.Equal(t, c.want, got, "%s %+v", c.status, c.resource)
	}
	_, _, r := Resource{}.creation(deploy.Job{}, deploy.State{})
	assert.Empty(t, r.Notes)
}

func TestWriteOnlyValuesAreThoseThatOnlyTheRecordHas(t *testing.T) {
	declared := tree{"db": tree{"port": int64(5432)}}
	stored := tree{"db": tree{"port": 5432.0, "word": "zqcanary"}}
	from, r := recorded("deployed", stored), Resource{Action: Update, State: State{Values: declared, HasWriteOnly: true}}

	job := deploy.Job{Env: side.Env{Secrets: &secrets.Set{}}}
	r.noteWriteOnlySecrets(job, from, declared)
	assert.Equal(t, "5432 REDACTED", job.Env.Secrets.Scrubber()("5432 zqcanary"))

	assert.Equal(t, declared, r.withWriteOnly(declared, from), "under the same revision")
	dropping := deploy.Script{From: side.Side{Values: stored}, To: side.Side{Values: declared}}
	assert.Equal(t, []deploy.Note{deploy.ValuesLost{Keys: []string{"db.word"}, WriteOnly: true}}, r.valueNotes(dropping))

	r.WriteOnly.Placeholder = "write-only-2"
	dropping.To.Values = r.withWriteOnly(declared, from)
	assert.Equal(t, tree{"db": tree{"port": int64(5432), "word": "write-only-2"}}, dropping.To.Values)
	assert.Empty(t, r.valueNotes(dropping))
}

func TestWhatAWriteOnlyValueReplacesIsSecret(t *testing.T) {
	job, r := deploy.Job{Env: side.Env{Secrets: &secrets.Set{}}}, Resource{WriteOnly: WriteOnly{Placeholder: "write-only-1", Named: true}}
	r.noteWriteOnlySecrets(job, recorded("deployed", tree{"a": "zqcanary", "b": "visible"}), tree{"a": "write-only-1", "b": "other"})
	assert.Equal(t, "REDACTED visible", job.Env.Secrets.Scrubber()("zqcanary visible"))
}

func TestAClusterThatHasMovedOnIsToldOf(t *testing.T) {
	assert.Len(t, Resource{Action: Update, State: State{Revision: 3}}.limits(recorded("deployed", nil)), 1)
	assert.Empty(t, Resource{Action: Update, State: State{Revision: 4}}.limits(recorded("deployed", nil)))
}
