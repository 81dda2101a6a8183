package serving

import (
	"maps"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"

	"github.com/helm-diff2/helm-diff2/manifest"
)

// PasswordMismatch is the fact that variables change which a database reads only when its volume is empty.
type PasswordMismatch struct {
	Variables []string
	Claim     string
}

// engine is a database whose images take a password only at the first start.
type engine struct {
	// signs are words by which its image or the folder of its data is known.
	signs, variables []string
}

func engines() []engine {
	return []engine{
		{[]string{"postgres", "postgis", "timescale", "pgvect", "pgdata"}, []string{
			"POSTGRES_PASSWORD", "POSTGRES_POSTGRES_PASSWORD", "POSTGRESQL_PASSWORD", "POSTGRESQL_POSTGRES_PASSWORD",
		}},
		{[]string{"mysql", "mariadb", "percona"}, []string{"MYSQL_ROOT_PASSWORD", "MYSQL_PASSWORD", "MARIADB_ROOT_PASSWORD", "MARIADB_PASSWORD"}},
		{[]string{"mongo", "/data/db"}, []string{"MONGO_INITDB_ROOT_PASSWORD", "MONGODB_ROOT_PASSWORD"}},
		{[]string{"mssql"}, []string{"MSSQL_SA_PASSWORD", "SA_PASSWORD"}},
		{[]string{"rabbitmq"}, []string{"RABBITMQ_DEFAULT_PASS"}},
		{[]string{"influxdb"}, []string{"DOCKER_INFLUXDB_INIT_PASSWORD"}},
		{[]string{"neo4j"}, []string{"NEO4J_AUTH"}},
	}
}

// runsIn tells the database from its clients, which have the same variables. A StatefulSet that is told of no host is taken for it.
func (e engine) runsIn(w *workload, container core.Container, variables map[string]string) bool {
	words := container.Image
	for _, mount := range container.VolumeMounts {
		words += " " + mount.MountPath
	}
	namesHost := slices.ContainsFunc(slices.Collect(maps.Keys(variables)), func(name string) bool {
		return strings.Contains(name, "HOST") || strings.HasSuffix(name, "_URL") || strings.HasSuffix(name, "_SERVER")
	})
	return slices.ContainsFunc(e.signs, func(sign string) bool { return strings.Contains(words, sign) }) || w.is("StatefulSet") && !namesHost
}

// variables returns a container's, with an empty value where that is not known. NAME_FILE gives NAME the content of the file.
func (m *model) variables(p *pods, container core.Container, side func(member) *manifest.Object) map[string]string {
	namespace := p.object.Namespace
	data := func(from source) map[string]string {
		config, _ := m.list(Kind{Kind: from.kind}, namespace, InBatch).find(namespace, from.name)
		return m.data(side(config))
	}
	variables := map[string]string{}
	for _, from := range container.EnvFrom {
		for key, value := range data(wholeSource(from).source) {
			variables[from.Prefix+key] = value
		}
	}
	for _, variable := range container.Env {
		// Only a password is worth decoding its source for.
		read, found := variableSource(variable)
		if variables[variable.Name] = variable.Value; found && isPassword(variable.Name) {
			variables[variable.Name] = data(read.source)[read.key]
		}
	}
	for name, file := range maps.Clone(variables) {
		name, isFile := strings.CutSuffix(name, "_FILE")
		for _, mount := range container.VolumeMounts {
			if path, found := strings.CutPrefix(file, strings.TrimSuffix(mount.MountPath, "/")); found && isFile && isPassword(name) {
				for _, read := range p.filesAt(mount.Name, strings.Trim(mount.SubPath+path, "/")) {
					variables[name] = strings.TrimRight(data(read.source)[read.key], "\n")
				}
			}
		}
	}
	return variables
}

func isPassword(variable string) bool {
	return strings.Contains(variable, "_PASS") || strings.HasSuffix(variable, "_AUTH")
}

func (m *model) passwordMismatches() (harms []Harm) {
	// Some charts have a hook that changes the password in the database.
	if slices.ContainsFunc(m.workloads, func(w *workload) bool {
		return w.Phase != WithManifest && strings.Contains(w.object().Name, "password")
	}) {
		return nil
	}
	for _, w := range m.workloads {
		if !w.before.last() || !w.after.last() || w.before.Count <= 0 || w.deletesClaims() {
			continue
		}
		// A claim that the pods run on is there, so only the batch can take it away.
		mismatch := m.passwordMismatch(w)
		claim, _ := m.list(claimKind(), w.After.Namespace, InBatch).find(w.After.Namespace, mismatch.Claim)
		if len(mismatch.Variables) > 0 && !claim.MadeAnew {
			harms = append(harms, Harm{w.After, mismatch})
		}
	}
	return harms
}

func (m *model) passwordMismatch(w *workload) (mismatch PasswordMismatch) {
	for _, container := range w.after.Pod.Spec.Containers {
		for _, old := range w.before.Pod.Spec.Containers {
			mounts := w.before.mountsOf(old)
			kept := slices.IndexFunc(mounts, func(was mount) bool { return slices.Contains(w.after.mountsOf(container), was) })
			if kept < 0 || old.Name != container.Name && programOf(old) != programOf(container) {
				continue
			}
			before := m.variables(w.before, old, func(config member) *manifest.Object { return config.Before })
			after := m.variables(w.after, container, func(config member) *manifest.Object { return config.After })
			for _, e := range engines() {
				for _, name := range e.variables {
					changes := before[name] != "" && after[name] != "" && before[name] != after[name]
					if changes && !slices.Contains(mismatch.Variables, name) && e.runsIn(w, container, after) {
						mismatch.Variables, mismatch.Claim = append(mismatch.Variables, name), w.before.claimsOf(mounts[kept])[0]
					}
				}
			}
		}
	}
	return mismatch
}
