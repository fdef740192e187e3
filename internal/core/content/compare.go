// Package content tells whether a cluster's object has what a manifest sets. What the API server or a webhook has added
// is no difference, and nor is a value that is stored in another form.
package content

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/object"
)

// Difference is one field.
type Difference struct {
	Path Path
	// Wanted and Found are set only for an image. Any other value may be a secret.
	Wanted, Found string
	Absent        bool // the object lacks the field, perhaps because its schema does
	LeftOver      bool // an earlier manifest set it, and this one would have removed it
}

func (d Difference) String() string {
	switch {
	case d.LeftOver:
		return d.Path.String() + " is left from an earlier manifest"
	case d.Absent:
		return d.Path.String() + " is not set"
	case d.Wanted != "":
		return fmt.Sprintf("%s is %s, and not %s", d.Path, d.Found, d.Wanted)
	}
	return d.Path.String() + " differs"
}

// rank puts an image first, as that says the most, and labels last.
func (d Difference) rank() int {
	return slices.Index([]bool{d.Wanted != "", d.Path[0].name != "metadata", true}, true)
}

// Compare returns the differences between a manifest and an object of a kind, both as JSON. The most telling is first.
func Compare(kind object.Kind, manifest, live []byte) []Difference {
	wanted, found := decode(manifest), decode(live)
	c := &comparison{builtIn: !kind.IsCustom(), managers: managersOf(live)}
	_, c.recordsManifest = found.member("metadata").member("annotations").members()[lastApplied]
	top := place{owners: c.managers.fields()}
	for _, name := range []string{"labels", "annotations"} {
		c.compare(top.member("metadata").member(name), ownKeys(wanted.member("metadata").member(name)), found.member("metadata").member(name))
	}
	for _, name := range slices.Sorted(maps.Keys(wanted.members())) {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, name) {
			c.compare(top.member(name), wanted.member(name), found.member(name))
		}
	}
	return c.differences()
}

// Confirm returns those of the candidates that applying the manifest would change, given the result of a dry run.
func Confirm(kind object.Kind, candidates []Difference, dryRun, live []byte) []Difference {
	// An empty value is not stored, so what an apply would empty is what the dry run lacks.
	emptied := slices.DeleteFunc(Compare(kind, live, dryRun), func(d Difference) bool { return !d.Absent })
	// Only candidates count, as a webhook may write something new each time, such as a timestamp.
	confirmed := slices.DeleteFunc(Compare(kind, dryRun, live), func(d Difference) bool {
		return !slices.ContainsFunc(candidates, d.holds)
	})
	for _, candidate := range candidates {
		if !candidate.Absent && !candidate.LeftOver && slices.ContainsFunc(emptied, candidate.holds) {
			confirmed = append(confirmed, candidate)
		}
	}
	return confirmed
}

// holds reports whether another difference is in this one's field, or within it.
func (d Difference) holds(other Difference) bool {
	fields, others := d.Path.Fields(), other.Path.Fields()
	return len(others) >= len(fields) && slices.Equal(fields, others[:len(fields)])
}

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// ownKeys leaves out the labels and annotations that appliers and genstamp overwrite, whatever the manifest says.
func ownKeys(metadata value) value {
	keys := map[string]any{}
	maps.Copy(keys, metadata.members())
	maps.DeleteFunc(keys, func(key string, _ any) bool {
		return strings.HasPrefix(key, "genstamp.io/") ||
			slices.Contains([]string{lastApplied, "app.kubernetes.io/managed-by", "app.kubernetes.io/instance"}, key)
	})
	return value{keys}
}

type comparison struct {
	builtIn         bool
	managers        managers
	recordsManifest bool  // its applier keeps the last manifest in an annotation, and removes what the next one lacks
	owned           []int // how many of the manifest's fields each manager owns
	found           []finding
}

type finding struct {
	Difference
	place
}

func (c *comparison) compare(at place, wanted, found value) {
	switch {
	case wanted.isNull():
	case wanted.members() != nil:
		c.compareMembers(at, wanted, found)
	case wanted.isListOfObjects(), wanted.isEmptyList() && found.isListOfObjects():
		c.compareItems(at, wanted.items(), found.items())
	default:
		c.count(at)
		if c.isStoredAs(at, wanted, found) {
			return
		}
		d := Difference{Absent: found.isNull()}
		if at.path.last() == "image" {
			d.Wanted, d.Found = wanted.text(), found.text()
		}
		c.note(at, d)
	}
}

func (c *comparison) compareMembers(at place, wanted, found value) {
	if wanted.member("containers").isListOfObjects() || wanted.member("spec").member("containers").isListOfObjects() {
		at.inPodTemplate = true
	}
	for _, name := range slices.Sorted(maps.Keys(wanted.members())) {
		c.compare(at.member(name), wanted.member(name), found.member(name))
	}
	if at.isData() {
		for _, name := range slices.Sorted(maps.Keys(found.members())) {
			if _, isSet := wanted.members()[name]; !isSet {
				c.note(at.member(name), Difference{LeftOver: true})
			}
		}
	}
}

// compareItems takes no account of order, as injectors put their items anywhere.
func (c *comparison) compareItems(at place, wanted, found []value) {
	unmatched := slices.Clone(found)
	for i, item := range wanted {
		counterpart := value{}
		if j := c.counterpart(at, item, unmatched); j >= 0 {
			counterpart = unmatched[j]
			unmatched = slices.Delete(unmatched, j, j+1)
		}
		c.compare(at.item(i, item, counterpart), item, counterpart)
	}
	for i, item := range unmatched {
		switch extra := at.item(len(wanted)+i, item, item); {
		case !at.isAtomic():
			c.note(extra, Difference{LeftOver: true})
		case at.path.last() != "tolerations": // The API server adds to a pod's.
			c.note(at, Difference{})
			return
		}
	}
}

// counterpart returns the index of the candidate that stands for an item, or -1: an equal one, or else the first of its name.
func (c *comparison) counterpart(list place, item value, candidates []value) int {
	isNamesake := func(candidate value) bool { return candidate.name() == item.name() }
	isEqual := func(candidate value) bool {
		trial := &comparison{builtIn: c.builtIn}
		if isNamesake(candidate) {
			trial.compare(place{path: list.path}, item, candidate)
		}
		return isNamesake(candidate) && !slices.ContainsFunc(trial.found, func(f finding) bool { return !f.LeftOver })
	}
	first := slices.IndexFunc(candidates, isNamesake)
	if first >= 0 && slices.ContainsFunc(candidates[first+1:], isNamesake) {
		return max(first, slices.IndexFunc(candidates, isEqual))
	}
	return first
}

func (c *comparison) note(at place, d Difference) {
	d.Path = at.path
	c.found = append(c.found, finding{d, at})
}

func (c *comparison) count(at place) {
	if c.owned == nil {
		c.owned = make([]int, len(at.owners))
	}
	for manager := range at.owners {
		if at.isOwnedBy(manager) {
			c.owned[manager]++
		}
	}
}

// differences leaves out what is another manager's business. The release's own owns the most of the manifest's fields.
func (c *comparison) differences() (differences []Difference) {
	own := 0
	if len(c.owned) > 0 {
		own = slices.Index(c.owned, slices.Max(c.owned))
	}
	for _, f := range c.found {
		ours, theirs := f.ownership(func(manager int) bool { return c.managers.tool(manager) == c.managers.tool(own) })
		counts := f.inPodTemplate || ours || !theirs
		if f.LeftOver { // Other appliers forget what they wrote, and leave it.
			counts = ours && !theirs && (c.recordsManifest || c.managers[own].Operation == "Apply")
		}
		if counts {
			differences = append(differences, f.Difference)
		}
	}
	slices.SortStableFunc(differences, func(a, b Difference) int { return cmp.Compare(a.rank(), b.rank()) })
	return differences
}
