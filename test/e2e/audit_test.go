package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// onlyPlans starts the name of a user who runs nothing but the plugin.
const onlyPlans = "only-plans-"

// auditedWrite is a request in the API server's audit log, which holds no reads.
type auditedWrite struct {
	Verb, RequestURI, UserAgent string
	ImpersonatedUser            struct{ Username string }
}

// harmless excludes every deletion, as the server ignores the options in the URL of one that has a body.
func (w auditedWrite) harmless() bool {
	return strings.Contains(w.RequestURI, "dryRun=All") && !strings.HasPrefix(w.Verb, "delete")
}

func auditedWrites() (writes []auditedWrite, err error) {
	log, err := os.Open(filepath.Join(world.dir, "audit.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	for decoder := json.NewDecoder(log); decoder.More(); {
		var write auditedWrite
		if err := decoder.Decode(&write); err != nil {
			return nil, err
		}
		writes = append(writes, write)
	}
	return writes, nil
}

// checkAuditLog holds for every test: the plugin sent no write that was not a dry-run.
func checkAuditLog() error {
	writes, err := auditedWrites()
	for _, write := range writes {
		byPlugin := strings.Contains(write.UserAgent, "diff2") || strings.HasPrefix(write.ImpersonatedUser.Username, onlyPlans)
		if byPlugin && !write.harmless() {
			return fmt.Errorf("the plugin wrote to the cluster: %s %s", write.Verb, write.RequestURI)
		}
	}
	return err
}
