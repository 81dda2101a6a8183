package expect

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyWhatIsRandomMayDiffer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	drawn := func(from string, length int) string {
		text := make([]byte, length)
		for i := range text {
			text[i] = from[random.IntN(len(from))]
		}
		return string(text)
	}
	const ascii = ` !"#$%&'()*,./0123456789:;<=>?@ABCXYZ[\]^_abcxyz{|}~`
	encoded := func(size int) string { return base64.StdEncoding.EncodeToString([]byte(drawn(ascii, size))) }
	for name, draw := range map[string]func() string{
		"letters":   func() string { return drawn("abcdefghijklmnop", 16) },
		"any ASCII": func() string { return drawn(ascii, 16) },
		"base64":    func() string { return encoded(30 + random.IntN(3)) },
		"a uuid":    func() string { return drawn("0123456789abcdef", 8) + "-4" + drawn("0123456789abcdef", 3) },
		"a certificate": func() string {
			return "-----BEGIN CERTIFICATE-----\nMIID" + drawn("ab", 1) + strings.Repeat("\n"+encoded(48), 3+random.IntN(2)) + "\n-----END CERTIFICATE-----"
		},
	} {
		for _, layout := range []string{"host = %[1]s\n%[2]s\nend", "%[2]s\nhost = %[1]s", "https://%[1]s/?t=%[2]s", "t=%[2]s;host=%[1]s;end"} {
			for range 50 {
				text := func(host string) string { return `"` + fmt.Sprintf(layout, host, draw()) }
				renders := []string{text("prod"), text("prod"), text("prod"), text("prod")}
				assert.True(t, steadyTextFits(newMarkers(), text("prod"), renders, false), "%s: %q", name, renders)
				assert.False(t, steadyTextFits(newMarkers(), text("staging"), renders, false), "%s: %q", name, renders)
			}
		}
	}
}

func TestSteadyText(t *testing.T) {
	pem := func(body string) string { return "-----BEGIN KEY-----\n" + body + "\n-----END KEY-----" }
	for _, test := range []struct {
		reviewed      string
		renders       []string
		partial, fits bool
	}{
		{reviewed: "x1\na\nb", renders: []string{"x2\na", "x3\na"}},
		{reviewed: "x1\na", renders: []string{"x2\na\nb", "x3\na\nb"}},
		{reviewed: "x1\na", renders: []string{"x2\nhidden\na", "x3\nhidden\na"}, partial: true, fits: true},
		{reviewed: "r=1\na", renders: []string{"r=2\nhidden\nb", "r=3\nhidden\nb"}, partial: true},
		{reviewed: pem("ours") + "\nx1", renders: []string{pem("theirs") + "\nx2", pem("theirs") + "\nx3"}},
		{reviewed: "a\n" + pem("++++++++"), renders: []string{"a\n" + pem("k\n1"), "a\n" + pem("k2")}, fits: true},
		{reviewed: "k: ++++++++\na\nx1", renders: []string{"k: one\ntwo\na\nx2", "k: one\ntwo\na\nx3"}, fits: true},
		{reviewed: "k: ++++++++\na\nx1", renders: []string{"k: one\ntwo\nb\nx2", "k: one\ntwo\nb\nx3"}},
		{reviewed: "a\n1\n2\n3\nz", renders: []string{"a\n4\nz", "a\n5\n6\nz"}, fits: true},
		{reviewed: "a\n1\ny", renders: []string{"a\n4\nz", "a\n5\n6\nz"}},
		{reviewed: "c=2,a=1,b=1", renders: []string{"a=1,b=1,c=2", "b=1,a=1,c=2"}, fits: true},
		{reviewed: "at 9:01 AM", renders: []string{"at 1:02 PM", "at 2:03 PM"}, fits: true},
	} {
		assert.Equal(t, test.fits, steadyTextFits(newMarkers(), test.reviewed, test.renders, test.partial), "%+v", test)
	}
}
