package report

import (
	"bytes"
	"path/filepath"
	"reflect"
	"text/template"

	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
	"github.com/helm-diff2/helm-diff2/plan"
)

// ParseTemplate reads the file that HELM_DIFF_TPL names.
func ParseTemplate(path string) (*template.Template, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	last := func(index int, list any) bool { return index == reflect.ValueOf(list).Len()-1 }
	return template.New(filepath.Base(path)).Funcs(template.FuncMap{"last": last}).Parse(text)
}

func writeTemplate(out *bytes.Buffer, p plan.Plan, options Options) error {
	if options.Template == nil {
		return writeJSON(out, p, options)
	}
	all := rows(p, options)
	for i, r := range all {
		all[i] = row{API: oneLine(r.API), Kind: oneLine(r.Kind), Namespace: oneLine(r.Namespace), Name: oneLine(r.Name), Change: r.Change}
		all[i].Target, all[i].Environment = oneLine(r.Target), oneLine(r.Environment)
	}
	err := options.Template.Execute(out, all)
	out.WriteByte('\n')
	return err
}
