package helmfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyReferencesToServersAreTakenAsTheSame(t *testing.T) {
	for text, mayDiffer := range map[string]bool{
		"a: b": false, "a: ref+vault://b#/c": false, "a: secretref+awsssm://b+ ref+echo://c": false,
		"a: ref+file://b": true, "a: ref+vault://b+ref+sops://c": true, "a: ref+unheardof://b": true, "a: ref+{{ .Values.kind }}://b": true,
	} {
		assert.Equal(t, mayDiffer, mayReferToFiles(text), text)
	}
}
