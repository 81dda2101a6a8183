package images

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParse(t *testing.T) {
	digest := "sha256:" + strings.Repeat("a", 64)
	for image, want := range map[string]string{
		"web":                         "docker.io/library/web:latest",
		"web:1.2":                     "docker.io/library/web:1.2",
		"team/web:1":                  "docker.io/team/web:1",
		"index.docker.io/web":         "docker.io/library/web:latest",
		"localhost/web":               "localhost/web:latest",
		"registry:5000/web:1":         "registry:5000/web:1",
		"example.com/a/b:1@" + digest: "example.com/a/b@" + digest,
		"web:":                        "",
		"Web":                         "",
		"${IMAGE}":                    "",
		"a.example@b.example/web":     "",
		"example.com/../web":          "",
		"https://example.com/web":     "",
	} {
		reference, err := parse(image)
		if want == "" {
			assert.Error(t, err, image)
		} else if assert.NoError(t, err, image) {
			assert.Equal(t, want, reference.String())
		}
	}
}
