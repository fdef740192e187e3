package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/stamp"
)

// copying is what the pod templates beneath one kind's objects show.
type copying struct {
	ownsWorkloads bool
	// traceable is false if no owner has an annotation that a copier would pass on.
	traceable    bool
	example      *copied // nil if nothing was copied
	deploymentID *copied // nil unless that key was
}

// copied is an owner's annotation in a workload's pod template, or on a bare Pod.
type copied struct {
	owner, workload *summary
	key             string
	// selective is true if the owner has a stamp that was not copied along.
	selective bool
}

func (c copied) String() string {
	holder := "The pod template of " + c.workload.String()
	if c.workload.Kind == pods {
		holder = c.workload.String()
	}
	return fmt.Sprintf("%s holds %s, an annotation of its owner %s.", holder, c.key, c.owner.Ref)
}

// workloadsByOwner returns the workloads and bare Pods beneath each custom resource, however far.
func workloadsByOwner(objects []*summary) map[*summary][]*summary {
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
			// Some, such as Tekton, copy annotations when they make a Pod, and never replace it for them.
			harmless := o.Kind == pods && catalogue.KeepsAnnotations.OfKind(owner.Kind.Resource()) != nil
			if owner.Kind.IsCustom() && !harmless {
				workloads[owner] = append(workloads[owner], o)
			}
		}
	}
	return workloads
}

// traceCopies compares each owner with its workloads, and returns the result for each <plural>.<group>.
func traceCopies(workloads map[*summary][]*summary) map[string]copying {
	kinds := map[string]copying{}
	for _, owner := range slices.SortedFunc(maps.Keys(workloads), compareObjects) {
		kind := kinds[owner.Kind.Resource()]
		kind.ownsWorkloads = true
		for key := range owner.annotations {
			// Operators that copy everything else leave this one out.
			kind.traceable = kind.traceable || key != corev1.LastAppliedConfigAnnotation
		}
		found := firstCopied(owner, workloads[owner])
		if found != nil && (kind.example == nil || kind.example.selective && !found.selective) {
			kind.example = found
		}
		kind.deploymentID = cmp.Or(kind.deploymentID, copiedDeploymentID(owner, workloads[owner]))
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
	stamped := owner.annotations.has(stamp.IDKey)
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

func copiedDeploymentID(owner *summary, workloads []*summary) *copied {
	for _, workload := range workloads {
		if owner.annotations.has(stamp.DeploymentIDKey) && workload.podAnnotations.has(stamp.DeploymentIDKey) {
			return &copied{owner: owner, workload: workload, key: stamp.DeploymentIDKey}
		}
	}
	return nil
}

func compareObjects(a, b *summary) int {
	return cmp.Or(cmp.Compare(a.Kind.Plural, b.Kind.Plural), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}
