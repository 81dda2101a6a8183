package kustomize

import (
	"cmp"
	"fmt"

	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

// Parse returns the objects of a stream as kustomize takes them: with lists and aliases expanded, and none twice.
func Parse(stream string) (Built, error) {
	if err := checkAliases([]byte(stream)); err != nil {
		return Built{}, err
	}
	nodes, err := resource.NewFactory(nil).RNodesFromBytes([]byte(stream))
	if err = cmp.Or(err, checkUnique(nodes)); err != nil {
		return Built{}, withoutContent(err)
	}
	objects, err := decodeNodes(nodes)
	return Built{Objects: objects}, withoutContent(err)
}

func checkUnique(nodes []*kyaml.RNode) error {
	seen := make(map[[4]string]bool, len(nodes))
	for _, node := range nodes {
		id := [4]string{node.GetApiVersion(), node.GetKind(), cmp.Or(node.GetNamespace(), "default"), node.GetName()}
		if seen[id] {
			return fmt.Errorf("%s %s is there twice", node.GetKind(), node.GetName())
		}
		seen[id] = true
	}
	return nil
}
