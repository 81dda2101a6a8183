package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	registration "k8s.io/api/admissionregistration/v1"
	core "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	apiserver "k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// program is the CEL of one policy. It is run here by the server's own compiler, and not by its whole plugin,
// which would link gRPC and a tracer into every start of the program.
type program struct {
	conditions, validations, messages []*expression
	// fallbacks are the validations' messages for when they have no expression, or that fails.
	fallbacks []string
}

type expression struct {
	name, text string
	returns    []*celgo.Type
	// words are those in its text and in that of the variables which it uses. values leaves out those within has().
	words, values []string
	evaluator     cel.ConditionEvaluator
}

func (e *expression) GetExpression() string { return e.text }

func (e *expression) ReturnTypes() []*celgo.Type { return e.returns }

func (e *expression) GetName() string { return e.name }

// compile names each expression that does not.
func compile(spec registration.ValidatingAdmissionPolicySpec) (*program, error) {
	compiler, err := cel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	if err != nil {
		return nil, err
	}
	declarations := cel.OptionalVariableDeclarations{HasParams: spec.ParamKind != nil, HasAuthorizer: true}
	var variables []*expression
	var failures []error
	read := func(name, text string, returns ...*celgo.Type) *expression {
		word, presenceTest := regexp.MustCompile(`\w+`), regexp.MustCompile(`\bhas\([^()]*\)`)
		e := &expression{name: name, text: text, returns: returns, words: word.FindAllString(text, -1)}
		e.values = word.FindAllString(presenceTest.ReplaceAllString(text, ""), -1)
		for _, variable := range variables {
			if slices.Contains(e.words, "variables") && slices.Contains(e.words, variable.name) {
				e.words = slices.Compact(slices.Sorted(slices.Values(append(e.words, variable.words...))))
				e.values = slices.Compact(slices.Sorted(slices.Values(append(e.values, variable.values...))))
			}
		}
		return e
	}
	build := func(e *expression) *expression {
		e.evaluator = compiler.CompileCondition([]cel.ExpressionAccessor{e}, declarations, environment.StoredExpressions)
		for _, err := range e.evaluator.CompilationErrors() {
			failures = append(failures, fmt.Errorf("%s: %w", e.name, err))
		}
		return e
	}
	for _, variable := range spec.Variables {
		e := read(variable.Name, variable.Expression, celgo.AnyType, celgo.DynType)
		if err := compiler.CompileAndStoreVariable(e, declarations, environment.StoredExpressions).Error; err != nil {
			failures = append(failures, fmt.Errorf("the variable %s: %w", e.name, err))
		}
		variables = append(variables, e)
	}
	p := &program{}
	for i, condition := range spec.MatchConditions {
		p.conditions = append(p.conditions, build(read(fmt.Sprintf("matchConditions[%d]", i), condition.Expression, celgo.BoolType)))
	}
	for i, validation := range spec.Validations {
		name := fmt.Sprintf("validations[%d]", i)
		p.validations = append(p.validations, build(read(name, validation.Expression, celgo.BoolType)))
		var message *expression
		if validation.MessageExpression != "" {
			message = build(read(name+".messageExpression", validation.MessageExpression, celgo.StringType))
		}
		p.messages = append(p.messages, message)
		p.fallbacks = append(p.fallbacks, cmp.Or(strings.TrimSpace(validation.Message), "failed expression: "+strings.TrimSpace(validation.Expression)))
	}
	return p, errors.Join(failures...)
}

// activation is what expressions see of one request, with one set of parameters or none.
type activation struct {
	request Request
	params  cel.OptionalVariableBindings
	// unfilled names the fields that the server may yet fill in, and guessed those that have a stand-in for its value.
	unfilled, guessed []string
}

func newActivation(request Request, params map[string]any) activation {
	a := activation{request: request}
	object, old := request.Defaults.FillIn(request.Object, request.Old == nil), request.Defaults.FillIn(request.Old, false)
	a.unfilled, a.guessed = slices.Concat(object.Unknown, old.Unknown), slices.Concat(object.Guessed, old.Guessed)
	a.request.Object, a.request.Old = request.asAdmitted(object.Object), request.asAdmitted(old.Object)
	if params != nil {
		a.params.VersionedParams = &unstructured.Unstructured{Object: params}
	}
	return a
}

// asAdmitted gives an object what the server has added by the time that it validates.
func (r Request) asAdmitted(fields map[string]any) map[string]any {
	if fields == nil {
		return nil
	}
	if r.Defaulted != nil {
		fields = r.Defaulted(fields)
	}
	metadata := map[string]any{"uid": "00000000-0000-0000-0000-000000000000", "creationTimestamp": "1970-01-01T00:00:00Z", "generation": int64(1)}
	for key, value := range fieldpath.Get[map[string]any](fields, "metadata") {
		if value != nil {
			metadata[key] = value
		}
	}
	return with(fields, "metadata", metadata)
}

// unknown says what the expression needs that cannot be known here, if anything.
func (a activation) unknown(e *expression) string {
	switch {
	case slices.Contains(e.words, "userInfo") || slices.Contains(e.words, "authorizer"):
		return "who deploys"
	case slices.Contains(e.words, "namespaceObject") && a.request.subject().GetNamespace() != "" && a.request.Namespace() == nil:
		return "the namespace, which is not known"
	}
	return ""
}

// filledIn names a field that the expression uses, and that the server may fill in with what cannot be known here.
func (a activation) filledIn(e *expression) string {
	for _, field := range a.unfilled {
		if slices.Contains(e.words, field) {
			return field
		}
	}
	return a.guessedIn(e)
}

// guessedIn names a field that the server allocates, if the expression asks for its value and not only whether it is there.
func (a activation) guessedIn(e *expression) string {
	for _, field := range a.guessed {
		if slices.Contains(e.values, field) {
			return field
		}
	}
	return ""
}

// result is that of one expression.
type result struct {
	holds bool
	text  string
	err   error
}

func (a activation) evaluate(ctx context.Context, e *expression) result {
	attributes := a.request.attributes()
	versioned, err := apiserver.NewVersionedAttributes(attributes, attributes.GetKind(), nil)
	if err != nil {
		return result{err: err}
	}
	var namespace *core.Namespace
	if slices.Contains(e.words, "namespaceObject") && a.request.subject().GetNamespace() != "" {
		namespace, _ = oneNamespace(a.request.Namespace).Get("") // unknown tells of one that is not known.
	}
	request := cel.CreateAdmissionRequest(attributes, metav1.GroupVersionResource(a.request.Resource), metav1.GroupVersionKind(attributes.GetKind()))
	results, _, err := e.evaluator.ForInput(ctx, versioned, request, a.params, cel.CreateNamespaceObject(namespace), celconfig.RuntimeCELCostBudget)
	if err == nil {
		err = results[0].Error
	}
	if err != nil {
		return result{err: err}
	}
	text, _ := results[0].EvalResult.Value().(string)
	return result{holds: results[0].EvalResult == types.True, text: strings.TrimSpace(text)}
}

// applies evaluates the match conditions. One that is false beats one that fails. doubt says what others hang on.
func (p *program) applies(ctx context.Context, a activation) (met result, doubt string) {
	met.holds = true
	for _, condition := range p.conditions {
		if unknown := a.unknown(condition); unknown != "" {
			doubt = unknown
			continue
		}
		switch r := a.evaluate(ctx, condition); {
		case (r.err != nil || !r.holds) && a.guessedIn(condition) != "":
			doubt = "the " + a.guessedIn(condition) + " that the cluster picks"
		case r.err != nil:
			met = r
		case !r.holds:
			return r, ""
		}
	}
	return met, doubt
}

// message words the failure of one validation.
func (p *program) message(ctx context.Context, a activation, validation int) string {
	if e := p.messages[validation]; e != nil {
		if text := a.evaluate(ctx, e).text; text != "" && !strings.Contains(text, "\n") {
			return text
		}
	}
	return p.fallbacks[validation]
}
