package doctor

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"genstamp.io/genstamp/internal/core/stamp"
)

// copying is what the pod templates beneath one kind's objects show.
type copying struct {
	// traceable is false if no owner has an annotation that a copier would pass on.
	traceable bool
	example   *copied // nil if nothing was copied
}

// copied is an owner's annotation in a workload's pod template.
type copied struct {
	owner, workload *summary
	key             string
	// selective is true if the owner has a stamp that was not copied along.
	selective bool
}

// traceCopies compares each pod template with the custom resources above it, however far, and returns
// the result for each <plural>.<group> that owns a workload.
func traceCopies(objects []*summary) map[string]copying {
	byUID := make(map[string]*summary, len(objects))
	for _, o := range objects {
		byUID[o.uid] = o
	}
	workloads := map[*summary][]*summary{}
	for _, o := range objects {
		if o.podAnnotations == nil {
			continue
		}
		for _, owner := range ancestors(o, byUID) {
			if owner.Kind.IsCustom() {
				workloads[owner] = append(workloads[owner], o)
			}
		}
	}

	kinds := map[string]copying{}
	for _, owner := range slices.SortedFunc(maps.Keys(workloads), compareObjects) {
		kind := kinds[owner.Kind.Resource()]
		for key := range owner.annotations {
			// Operators that copy everything else leave this one out.
			kind.traceable = kind.traceable || key != corev1.LastAppliedConfigAnnotation
		}
		found := firstCopied(owner, workloads[owner])
		if found != nil && (kind.example == nil || kind.example.selective && !found.selective) {
			kind.example = found
		}
		kinds[owner.Kind.Resource()] = kind
	}
	return kinds
}

// ancestors ends even where owners form a cycle, which the API server allows.
func ancestors(o *summary, byUID map[string]*summary) []*summary {
	found := []*summary{o}
	for i := 0; i < len(found); i++ {
		for _, uid := range found[i].owners {
			if owner := byUID[uid]; owner != nil && !slices.Contains(found, owner) {
				found = append(found, owner)
			}
		}
	}
	return found[1:]
}

// firstCopied prefers a key of genstamp's, which is proof whatever its value: a template may lag its owner.
func firstCopied(owner *summary, workloads []*summary) (first *copied) {
	_, stamped := owner.annotations[stamp.IDKey]
	keys := slices.Sorted(maps.Keys(owner.annotations))
	slices.SortFunc(workloads, compareObjects)
	for _, workload := range workloads {
		for _, key := range keys {
			switch value, held := workload.podAnnotations[key]; {
			case held && strings.HasPrefix(key, stamp.KeyPrefix):
				return &copied{owner: owner, workload: workload, key: key}
			case held && value == owner.annotations[key] && first == nil:
				first = &copied{owner: owner, workload: workload, key: key, selective: stamped}
			}
		}
	}
	return first
}

func compareObjects(a, b *summary) int {
	return cmp.Or(cmp.Compare(a.Kind.Plural, b.Kind.Plural), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}
