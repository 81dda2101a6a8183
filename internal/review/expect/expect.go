// Package expect binds a plan to what it was made of, and holds a later run against a plan that was reviewed.
package expect

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Run is the plan of one release, with what it was made of.
type Run struct {
	Release plan.Release
	// ClusterUID and Server are empty where they are not known.
	ClusterUID, Server string
	To                 side.Side
	Flags              deploy.Flags
	// AsHelmDiff says that the run stands in for helm-diff.
	AsHelmDiff bool
	// UnderBase says that it compares two commits. OneOfMany says that a batch or helmfile has chosen the release.
	UnderBase, OneOfMany bool
	// Changes returns the changes with nothing hidden. Ignore holds the rules that they were made with.
	Changes func() []plan.Change
	Ignore  []diff.Rule
}

// Key is HELM_DIFF_PLAN_KEY. With none, nothing that may be secret gets a digest.
type Key string

// digest covers the names too, so that it does not tell which values are equal.
func (k Key) digest(parts ...string) string {
	if k == "" {
		return ""
	}
	mac := hmac.New(sha256.New, []byte(k))
	for _, part := range parts {
		fmt.Fprintf(mac, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// publicDigest is for what is no secret.
func publicDigest(parts ...string) string { return Key("public").digest(parts...) }

// of returns the key for the digests of one release.
func (k Key) of(release plan.Release) Key {
	return Key(k.digest("release", release.Namespace, release.Name))
}
