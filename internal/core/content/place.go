package content

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"genstamp.io/genstamp/internal/core/object"
)

// Path leads to a field.
type Path []step

// step is to a member of an object, or to an item of a list, which goes by its name or its index.
type step struct {
	name   string
	isItem bool
}

func (p Path) String() string {
	var text strings.Builder
	for _, s := range p {
		if s.isItem || strings.Contains(s.name, ".") {
			text.WriteString("[" + s.name + "]")
		} else {
			text.WriteString("." + s.name)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// Fields returns the path as a schema knows it, without its items.
func (p Path) Fields() (names []string) {
	for _, s := range p {
		if !s.isItem {
			names = append(names, s.name)
		}
	}
	return names
}

func (p Path) last() string { return p[len(p)-1].name }

// managers are the entries of an object's managedFields.
type managers []struct {
	Manager     string   `json:"manager"`
	Subresource string   `json:"subresource"`
	Operation   string   `json:"operation"`
	Fields      fieldSet `json:"fieldsV1"`
}

// fieldSet is what one manager owns at and below a field: nil for nothing, and empty for all of it.
type fieldSet map[string]fieldSet

func managersOf(live []byte) managers {
	var o struct {
		Metadata struct {
			Managers managers `json:"managedFields"`
		} `json:"metadata"`
	}
	object.Raw(live).Into(&o)
	return o.Metadata.Managers
}

func (m managers) fields() (sets []fieldSet) {
	for _, entry := range m {
		if len(entry.Fields) == 0 { // At the top, that is nothing.
			entry.Fields = nil
		}
		sets = append(sets, entry.Fields)
	}
	return sets
}

// tool names the program behind an entry. kubectl has a name for each way to send a whole manifest.
func (m managers) tool(entry int) string {
	if slices.Contains([]string{"kubectl-create", "kubectl-replace"}, m[entry].Manager) {
		return "kubectl-client-side-apply"
	}
	return m[entry].Manager + m[entry].Subresource // kubectl scale is not kubectl apply --server-side.
}

func (m managers) includeFlux() bool {
	for _, entry := range m {
		if entry.Manager == "kustomize-controller" {
			return true
		}
	}
	return false
}

// place is a field, with what each manager owns of it.
type place struct {
	path          Path
	owners        []fieldSet
	inPodTemplate bool
}

func (p place) below(s step, pick func(fieldSet) fieldSet) place {
	next := place{path: append(slices.Clip(p.path), s), owners: slices.Clone(p.owners), inPodTemplate: p.inPodTemplate}
	for i, set := range p.owners {
		if len(set) > 0 {
			next.owners[i] = pick(set)
		}
	}
	return next
}

func (p place) member(name string) place {
	return p.below(step{name: name}, func(set fieldSet) fieldSet { return set["f:"+name] })
}

// item takes the item as the manifest has it, and as the object has it. Only that one has every key, such as a port's protocol.
func (p place) item(index int, wanted, found value) place {
	return p.below(step{name: cmp.Or(wanted.name(), strconv.Itoa(index)), isItem: true}, func(set fieldSet) fieldSet {
		if named := set[`k:{"name":`+strconv.Quote(found.name())+"}"]; named != nil {
			return named
		}
		for key, below := range set {
			if keys, isItem := strings.CutPrefix(key, "k:"); isItem && hasKeys(found, decode([]byte(keys))) {
				return below
			}
		}
		return nil
	})
}

func hasKeys(item, keys value) bool {
	for name, key := range keys.members() {
		if !reflect.DeepEqual(item.members()[name], key) {
			return false
		}
	}
	return true
}

func (p place) isOwnedBy(manager int) bool { return p.owners[manager] != nil }

// ownership tells whether some managers own the field, and whether any other does.
func (p place) ownership(isOurs func(manager int) bool) (byUs, byOthers bool) {
	for i := range p.owners {
		byUs = byUs || p.isOwnedBy(i) && isOurs(i)
		byOthers = byOthers || p.isOwnedBy(i) && !isOurs(i)
	}
	return byUs, byOthers
}

// isAtomic reports a list that is owned, and so replaced, as a whole.
func (p place) isAtomic() bool {
	return slices.ContainsFunc(p.owners, func(set fieldSet) bool { return set != nil && len(set) == 0 })
}

// isData reports the data of a ConfigMap.
func (p place) isData() bool { return len(p.path) == 1 && p.path.last() == "data" }

// holdsText reports a field whose value is the user's own, to the letter.
func (p place) holdsText() bool {
	fields := p.path.Fields()
	return p.path.last() == "value" && slices.Contains(fields, "env") || fields[0] == "data" ||
		slices.Contains(fields, "labels") || slices.Contains(fields, "annotations")
}
