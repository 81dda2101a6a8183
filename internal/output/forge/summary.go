package forge

import (
	"errors"
	"os"
)

// Summary is the file of which GitHub makes a job's summary, or empty if the job has none.
type Summary string

// SummaryOf returns the summary of a job.
func SummaryOf(job Variables) Summary { return Summary(job("GITHUB_STEP_SUMMARY")) }

// Room returns the bytes that Add can still take. GitHub drops the whole summary of a step that writes over 1 MiB.
func (s Summary) Room() int {
	room := 1<<20 - len("\n")
	if info, err := os.Stat(string(s)); err == nil {
		room -= int(info.Size())
	}
	return room
}

// Add puts the text after what the step has written.
func (s Summary) Add(text string) error {
	file, err := os.OpenFile(string(s), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n" + text)
	return errors.Join(err, file.Close())
}
