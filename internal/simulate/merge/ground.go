package merge

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// Ground is the part of the API server that has refused a write. The server gives most of them one status code, so only
// their words tell them apart; those are read here, and nowhere else.
type Ground int

// The grounds.
const (
	OtherGround Ground = iota
	// ByWebhook is a webhook's own no, and WebhookUnreachable one that could not be called.
	ByWebhook
	WebhookUnreachable
	ByPolicy
	// Escalation is RBAC's rule that nobody grants what they do not hold.
	Escalation
	// Allocated is a node port or a cluster address that another Service holds.
	Allocated
	OverQuota
	// Unspecified is a request or a limit that a quota demands, and that a LimitRange could give.
	Unspecified
	ByLimitRange
	ByPodSecurity
	// CannotGrow is a claim whose StorageClass does not allow that.
	CannotGrow
	// Unpatchable is a patch that cannot be made for the live object.
	Unpatchable
	// FrozenSpec is an update of a StatefulSet, whose message does not name the field.
	FrozenSpec
	// BySchema is the validation of anything but the metadata.
	BySchema
)

// Details is what a refusal's message says besides its ground.
type Details struct {
	// By names the webhook, the quota, or the policy and its binding.
	By []string
	// Service is that of a webhook which could not be called.
	Service types.NamespacedName
	// Exceeded holds the limits of a quota that are passed.
	Exceeded []string
	// absent holds the objects that were looked for and not found, each with the word before its name.
	absent []absentObject
}

type absentObject struct{ kind, name string }

// Refuse returns the refusal that has this message.
func Refuse(reason Reason, message string) *Refusal {
	return &Refusal{Reason: reason, Message: message, Ground: groundOf(message), Details: detailsOf(message)}
}

func groundOf(message string) Ground {
	for _, known := range []struct {
		ground  Ground
		phrases []string
	}{
		{WebhookUnreachable, []string{"failed calling webhook"}},
		{ByWebhook, []string{"admission webhook"}},
		{ByPolicy, []string{"ValidatingAdmissionPolicy '"}},
		{Escalation, []string{"attempting to grant", "must have cluster-admin privileges"}},
		{Allocated, []string{"already allocated"}},
		{Unspecified, []string{"must specify"}},
		{OverQuota, []string{"quota: "}},
		{ByLimitRange, []string{"usage per", "limit to request ratio"}},
		{ByPodSecurity, []string{"violates PodSecurity"}},
		{CannotGrow, []string{"must support resize"}},
		{Unpatchable, []string{"failed to create patch", "cannot patch:"}},
		{FrozenSpec, []string{"updates to statefulset spec"}},
		{OtherGround, []string{"is invalid: metadata."}},
		{BySchema, []string{" is invalid", "unknown field", "typed patch object"}},
	} {
		// A kind's own validation says "must specify" too.
		ofQuota := known.ground != Unspecified || mentions(message, "quota: ")
		if mentions(message, known.phrases...) && ofQuota {
			return known.ground
		}
	}
	return OtherGround
}

func detailsOf(message string) (details Details) {
	all := func(pattern string) [][]string { return regexp.MustCompile(pattern).FindAllStringSubmatch(message, -1) }
	for _, match := range all(`webhook "([^"]+)"|(?:ValidatingAdmissionPolicy|binding) '([^']+)'|quota: ([^,:\s]+)[,:]`) {
		details.By = append(details.By, match[1]+match[2]+match[3])
	}
	for _, match := range all(`//([^./]+)\.([^./]+)\.svc`) {
		details.Service = types.NamespacedName{Name: match[1], Namespace: match[2]}
	}
	for _, match := range all(`requested: (\S+),`) {
		for asked := range strings.SplitSeq(match[1], ",") {
			limit, _, _ := strings.Cut(asked, "=")
			details.Exceeded = append(details.Exceeded, limit)
		}
	}
	for _, match := range all(`(\S*) ?"([^"]+)" (?:not found|does not exist)|(\S+) with name (\S+) was found`) {
		details.absent = append(details.absent, absentObject{kind: match[1] + match[3], name: match[2] + match[4]})
	}
	return details
}

// ByAdmission reports whether a webhook or a policy has refused, and not the API server's own validation.
func (r *Refusal) ByAdmission() bool {
	return r.Ground == ByWebhook || r.Ground == WebhookUnreachable || r.Ground == ByPolicy
}

// Lacks reports whether the write was refused for want of this object.
func (r *Refusal) Lacks(kind, name string) bool {
	return r.Ground != WebhookUnreachable && slices.ContainsFunc(r.absent, func(m absentObject) bool {
		// The API server's own messages name the kind, in the singular or the plural. A webhook's may not.
		return m.name == name && (r.ByAdmission() || mentions(m.kind, strings.TrimSuffix(kind, "y")))
	})
}

func mentions(message string, phrases ...string) bool {
	message = strings.ToLower(message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, strings.ToLower(phrase)) })
}
