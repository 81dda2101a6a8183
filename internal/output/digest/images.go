package digest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Image is an image that comes or is replaced, and the objects that run it.
type Image struct {
	ImageChange
	Objects []plan.Object
}

// ImageChange has no Before for a new image. It has digests only where nothing else tells the two images apart.
type ImageChange struct{ Before, After string }

func images(changes []Change) []Image {
	var found []Image
	positions := map[ImageChange]int{}
	for _, change := range changes {
		// A schema may give an example or a default of an image, which nothing runs.
		if change.Kind == crdKind {
			continue
		}
		for _, image := range imageChanges(change.Before, change.After) {
			if _, seen := positions[image]; !seen {
				positions[image] = len(found)
				found = append(found, Image{ImageChange: image})
			}
			same := &found[positions[image]]
			same.Objects = append(same.Objects, change.Object)
		}
	}
	return found
}

// imageChanges looks at every field named image, so that it finds those of custom resources too.
func imageChanges(before, after map[string]any) []ImageChange {
	var found []ImageChange
	fieldpath.Rewrite(after, before, func(path fieldpath.Path, value, old any) (any, fieldpath.Edit) {
		image, isText := value.(string)
		isImage := isText && path[len(path)-1].Key == "image"
		if isImage && value != old {
			found = append(found, newImageChange(fieldpath.Get[string](old), image))
		}
		return nil, fieldpath.Descend
	})
	slices.SortFunc(found, func(a, b ImageChange) int {
		return cmp.Or(cmp.Compare(a.Before, b.Before), cmp.Compare(a.After, b.After))
	})
	return slices.Compact(found)
}

func newImageChange(before, after string) ImageChange {
	oldTagged, _, _ := strings.Cut(before, "@")
	newTagged, _, _ := strings.Cut(after, "@")
	if before == "" || oldTagged == newTagged {
		return ImageChange{Before: before, After: after}
	}
	// A digest is long, and says nothing more where the tag changes too.
	return ImageChange{Before: oldTagged, After: newTagged}
}
