package check

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/review/images"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Images returns image-missing for each container that cannot start, and a note for each reason why a registry has not told.
func Images(report images.Report, wording Wording) (findings []plan.Finding) {
	unanswered, cures := map[string][]string{}, map[string]string{}
	for _, pull := range report.Pulls {
		image := pull.Image
		if wording.HideValues || pull.Answer.Kind == images.HoldsSecret {
			image = "the image"
		}
		if message, cure := imageMissing(pull, image+" of the container "+pull.Container); message != "" {
			findings = append(findings, plan.Finding{Code: plan.ImageMissing, Severity: plan.Warning, Object: &pull.Object, Message: message, Fix: advice(cure)})
		} else if reason, cure := whyUnanswered(pull.Answer); reason != "" {
			unanswered[reason], cures[reason] = append(unanswered[reason], image+" of "+pull.Object.String()), cure
		}
	}
	note := func(message, cure string) {
		findings = append(findings, plan.Finding{Code: plan.NotChecked, Severity: plan.Note, Message: message, Fix: advice(cure)})
	}
	for _, reason := range slices.Sorted(maps.Keys(unanswered)) {
		note(reason+", so it is not known whether these images exist: "+some(slices.Compact(unanswered[reason]))+".", cures[reason])
	}
	if report.NodesUnknown {
		note("The nodes cannot be listed, so it is not known whether the images are built for their platforms.", "Give these credentials the right to list nodes.")
	}
	for i := range findings {
		findings[i].Message = wording.Secrets.Scrubber()(findings[i].Message)
	}
	return findings
}

func imageMissing(pull images.Pull, image string) (message, cure string) {
	if pull.Answer.Kind == images.NotFound {
		return "The registry does not have " + image + ", so new pods will not start.",
			"Push the image first, or correct its name or tag. If the registry hides private images, log in with `docker login`."
	}
	if len(pull.Lacks) == 0 {
		return "", ""
	}
	lacks := make([]string, len(pull.Lacks))
	for i, platform := range pull.Lacks {
		lacks[i] = strings.TrimPrefix(platform, "/")
	}
	message = "The registry has no build of " + image + " for " + some(lacks)
	if pull.RunsElsewhere {
		return message + ", so new pods will not start on those nodes.", "Build it for them too, or keep the pods on the other nodes with a nodeSelector for kubernetes.io/arch."
	}
	return message + ", so new pods will start on none of their nodes.", "Build it for that platform, or choose a tag that is."
}

func whyUnanswered(answer images.Answer) (reason, cure string) {
	status := fmt.Sprint(answer.Status, " ", http.StatusText(answer.Status))
	switch answer.Kind {
	case images.InvalidName:
		return "The name is not that of an image", "Correct it, unless a webhook replaces it."
	case images.HoldsSecret:
		return "The name holds a secret, which is sent to no registry", "Take the secret out of the name."
	case images.LoginUnreadable:
		return "The login cannot be read", "Mend Docker's config.json or Helm's, or the credential helper that it names."
	case images.Refused:
		return "The registry answers " + status, "Log in with `docker login` or `helm registry login`. Some registries also answer so for a repository that does not exist."
	case images.Untrusted:
		return "The registry's certificate is not trusted", "Add its authority to those of this machine; on Linux, SSL_CERT_FILE names a file of them."
	case images.Failed:
		if answer.Status != 0 {
			return "The registry answers " + status, "Try again later."
		}
		return "The registry cannot be reached, or its answer cannot be read", "Plan on a machine that reaches it."
	}
	return "", ""
}
