package helmfile

import (
	"bytes"
	"cmp"
	cryptorand "crypto/rand"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// helmfile has every file of `secrets:` decrypted by its Helm, and so by the recorder, which keeps what it sees for the run.
const decryptedPrefix = "decrypted-"

type decryptedFile struct{ Plain, Stored []byte }

// fileToDecrypt returns the file of `helm secrets decrypt FILE`, which was `view` before helm-secrets 4.
func fileToDecrypt(arguments []string) (path string, decrypts bool) {
	if len(arguments) < 3 || arguments[0] != "secrets" {
		return "", false
	}
	return arguments[2], arguments[1] == "decrypt" || arguments[1] == "view"
}

func recordDecrypted(private, path string, helm *exec.Cmd, job *offline) error {
	var plain bytes.Buffer
	helm.Stdout = &plain
	stored, _ := os.ReadFile(path) // Without it, all of the file counts as secret.
	if err := helm.Run(); err != nil {
		if text, canStandIn := job.withPlaceholders(string(stored)); canStandIn {
			_, err = os.Stdout.WriteString(text)
		}
		return err
	}
	data, err := json.Marshal(decryptedFile{Plain: plain.Bytes(), Stored: stored})
	_, writeErr := plain.WriteTo(os.Stdout)
	return cmp.Or(err, writeErr, os.WriteFile(filepath.Join(private, decryptedPrefix+cryptorand.Text()), data, 0o600))
}

// noteDecrypted makes known what the recorder in this folder has seen decrypted.
func (o Options) noteDecrypted(private string) error {
	folder := os.DirFS(private)
	names, err := fs.Glob(folder, decryptedPrefix+"*")
	for _, name := range names {
		var file decryptedFile
		data, readErr := fs.ReadFile(folder, name)
		err = cmp.Or(err, readErr, json.Unmarshal(data, &file))
		o.Secrets.AddDecrypted(file.Plain, file.Stored)
	}
	return err
}
