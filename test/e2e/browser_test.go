package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

// TestHTMLInBrowser loads the page in Chromium, with a script appended that uses it as a reader would.
func TestHTMLInBrowser(t *testing.T) {
	t.Parallel()
	browser := need(t, "chromium", "chromium-browser", "google-chrome")
	u := newUser(t, world.helm4)
	hostile := `</div></details><script>document.title='hit'</script><img src=x onerror=document.title='hit'>`
	u.chart("old", deployment, configMap)
	u.chart("new", edit(deployment, "web:1", "web:2"), edit(configMap, "blue", strconv.Quote(hostile)), edit(extraMap, "extra", strconv.Quote(hostile)))
	u.write("page.html", u.must("diff2", "local", "old", "new", "--output", "html")+`<script>
const shown = () => [...document.querySelectorAll("details")].filter(d => d.offsetHeight > 0).length;
const before = shown(), input = document.querySelector("input");
input.value = "change DEPLOYMENT";
input.dispatchEvent(new Event("input"));
document.body.textContent = JSON.stringify({
  before, after: shown(), count: document.querySelector("#count").textContent, images: document.images.length, hit: document.title == "hit",
  marked: [...document.querySelectorAll("details:not([hidden]) mark")].map(m => m.textContent), fetched: performance.getEntriesByType("resource").length});
</script>`)
	arguments := []string{
		browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom", "file://" + filepath.Join(u.dir, "page.html"),
	}
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--no-sandbox")
	}
	// Chromium keeps a socket in TMPDIR, whose path must be short.
	assert.Contains(t, u.with("TMPDIR="+os.TempDir()).must(arguments...),
		`{"before":3,"after":1,"count":"1 of 3 objects","images":0,"hit":false,"marked":["1","2"],"fetched":0}`)
}
