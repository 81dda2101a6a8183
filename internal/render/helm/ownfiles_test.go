package helm

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOwnFiles(t *testing.T) {
	for _, path := range []string{"values.yaml", "Chart.yaml", "templates/db/a.yaml", "crds/a.yaml", "files/nginx.conf", "dashboards/a.json"} {
		assert.True(t, File{Path: path}.Own(), path)
	}
	for _, path := range []string{
		"values-prod.yaml", "prod.json", "env/prod.yaml", "secrets.yaml.dec", "certs/tls.key", "charts/db/values-prod.yaml",
		"files/templates/a.tpl", "templates/patched_resources.yaml",
	} {
		assert.False(t, File{Path: path}.Own(), path)
	}
}
