package cmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/output/forge"
	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/plan"
)

// More would bury the conversation.
const mostComments = 4

// comment posts a plan to the pull request, and writes it to the job's summary. A run does so once.
func (a *app) comment(ctx context.Context, pull *forge.PullRequest, p plan.Plan, options report.Options) error {
	a.commented = true
	summary := forge.SummaryOf(os.Getenv)
	summaryErr := a.summarize(summary, p, options)
	if pull.InMergeQueue {
		fmt.Fprintln(a.stderr, "Note: no comment was posted, as the job is for a merge queue.")
		return summaryErr
	}
	options.MaxSize = min(options.MaxSize, pull.MaxSize)
	pages, err := a.pages(p, options, mostComments)
	if err != nil {
		return err
	}
	pull.Waiting = func(cause error, pause time.Duration) {
		fmt.Fprintf(a.stderr, "Note: %s; trying again in %s.\n", report.Printable(cause.Error()), pause.Round(time.Second))
	}
	err = pull.Post(ctx, pages, func(body string) bool { return report.PageOf(body, options.Marker) > 0 })
	switch inSummary := summary != "" && summaryErr == nil; {
	case errors.Is(err, forge.ErrReadOnly) && inSummary:
		fmt.Fprintf(a.stderr, "Note: no comment was posted, as %s. The plan is in the job summary.\n", err)
	case err != nil:
		return errors.Join(fmt.Errorf("cannot post the comment: %w", err), summaryErr)
	}
	return summaryErr
}

func (a *app) summarize(summary forge.Summary, p plan.Plan, options report.Options) error {
	if summary == "" {
		return nil
	}
	if options.MaxSize = summary.Room(); options.MaxSize < report.MinSize {
		return errors.New("the job summary is full; give this command a step of its own")
	}
	pages, err := a.pages(p, options, 1)
	if err == nil {
		err = summary.Add(pages[0])
	}
	if err != nil {
		return fmt.Errorf("cannot write the job summary: %w", err)
	}
	return nil
}

func (a *app) pages(p plan.Plan, options report.Options, most int) ([]string, error) {
	rendered, err := report.Pages(p, options, most)
	pages := make([]string, len(rendered))
	for i, page := range rendered {
		pages[i] = string(a.withoutTokens(page))
	}
	return pages, err
}

// commentFailure sees to it that the comment of an earlier run does not stand for one that has failed.
func (a *app) commentFailure(ctx context.Context, command *cobra.Command, message string) error {
	takesFlag := command != nil && command.Flags().Lookup("comment") != nil
	if !takesFlag || a.commented {
		return nil
	}
	flags := commentFlagsIn(joinColor(os.Args[1:]))
	// The settings file may have it.
	if marker := command.Flags().Lookup("marker"); marker.Changed {
		flags.marker = marker.Value.String()
	}
	// A mistake in these flags is the failure itself, or the next run's.
	pull, _ := flags.pullRequest()
	if postable := pull != nil && flags.check() == nil; !postable {
		return nil
	}
	options := report.Options{MaxSize: flags.maxSize, Marker: flags.marker, Commit: plannedCommit(ctx, pull, command.Flags(), command.Name() == "show")}
	failed := plan.Release{Name: command.Name(), Status: plan.Failed, Impact: plan.ImpactReview, Error: message}
	return a.comment(ctx, pull, plan.New(failed), options)
}

// withoutTokens hides those of a run that comments, whatever else it is asked to show: a helmfile can read them.
func (a *app) withoutTokens(text []byte) []byte {
	for _, token := range a.tokens {
		// A shorter one is no real token, and would match ordinary words.
		if len(token) >= len(secrets.Unchanged) {
			text = bytes.ReplaceAll(text, []byte(token), []byte(secrets.Unchanged))
		}
	}
	return text
}
