package applier

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/object"
)

// Feed is an object's place in a chain of inputs: what it takes from others, and what it offers to them.
type Feed struct {
	inputs    []input
	polls     []poll
	lastRun   run
	suspended bool

	offer offer
}

// input is one object that a spec points at.
type input struct {
	Listed

	rule     *catalogue.Input
	alias    string
	optional bool
	taken    []string // the names of what was last taken up
	interval time.Duration
}

// reference is how a spec names an input.
type reference struct {
	object.Key

	Kind     string `json:"kind"`
	Alias    string `json:"alias"`
	Optional bool   `json:"optional"`
}

// ReadFeed returns nil for a kind that neither has inputs nor is one. The status is the object's as an applier, or nil.
func ReadFeed(kind object.Kind, d *object.Document, status *Status) *Feed {
	fact := catalogue.ReadsInputs.OfKind(kind.Resource())
	if fact == nil && !isInput(kind) {
		return nil
	}
	f := &Feed{offer: readOffer(kind, d)}
	if kind.IsCustom() {
		at(d, "spec.suspend").Into(&f.suspended)
	}
	if fact == nil {
		return f
	}
	for i := range fact.Inputs {
		if rule := &fact.Inputs[i]; rule.By == catalogue.ByPolling {
			var generators []argoGenerator
			at(d, rule.Ref).Into(&generators)
			f.polls = pollsOf(generators, rule.DefaultInterval)
		} else {
			f.inputs = append(f.inputs, readInputs(rule, d, status)...)
		}
	}
	if readRun := runs[kind.Kind]; readRun != nil {
		f.lastRun = readRun(d)
	}
	return f
}

func isInput(kind object.Kind) bool {
	return slices.ContainsFunc(catalogue.ReadsInputs.Facts(), func(fact *catalogue.Fact) bool {
		return slices.ContainsFunc(fact.Inputs, func(in catalogue.Input) bool {
			return in.Group == kind.Group && slices.Contains(in.Kinds, kind.Kind)
		})
	})
}

// Needs returns the objects that Lag will ask for first. Each may need others in turn.
func (f *Feed) Needs() (needed []Listed) {
	if f == nil || f.suspended {
		return nil
	}
	for _, in := range f.inputs {
		if !in.IsSecret() {
			needed = append(needed, in.Listed)
		}
	}
	if f.lastRun.copy != nil && len(needed) > 0 {
		needed = append(needed, *f.lastRun.copy)
	}
	return needed
}

// IsSecret reports what is never read: once kubectl has applied a Secret, even its metadata holds its data.
func (l Listed) IsSecret() bool { return l.Group == "" && l.Kind == "Secret" }

func readInputs(rule *catalogue.Input, d *object.Document, status *Status) (inputs []input) {
	var taken []string
	if rule.Taken != "" {
		taken = []string{textAt(d, rule.Taken)}
	} else if status != nil {
		taken = status.Present.Revisions
	}
	interval := cmp.Or(duration(textAt(d, rule.Interval)), rule.DefaultInterval)
	for _, ref := range references(rule, d) {
		named := cmp.Or(ref.Kind, rule.Kinds[0])
		i := slices.IndexFunc(rule.Kinds, func(kind string) bool { return strings.EqualFold(kind, named) })
		if i < 0 || ref.Name == "" {
			continue
		}
		ref.Namespace = cmp.Or(ref.Namespace, d.Metadata.Namespace)
		inputs = append(inputs, input{
			Listed: Listed{Group: rule.Group, Kind: rule.Kinds[i], Key: ref.Key}, rule: rule,
			alias: ref.Alias, optional: ref.Optional, taken: taken, interval: interval,
		})
	}
	return inputs
}

func references(rule *catalogue.Input, d *object.Document) (refs []reference) {
	var keyed map[string]object.Raw
	at(d, rule.Keys).Into(&keyed)
	for _, key := range slices.Sorted(maps.Keys(keyed)) {
		kind, name, _ := strings.Cut(key, "/")
		refs = append(refs, reference{Kind: kind, Key: object.Key{Name: name}})
	}
	switch raw := at(d, rule.Ref); {
	case len(raw) == 0:
	case raw[0] == '[':
		raw.Into(&refs)
	case raw[0] == '"':
		namespace, name, _ := strings.Cut(textAt(d, rule.Ref), "/")
		refs = []reference{{Key: object.Key{Namespace: namespace, Name: name}}}
	default:
		refs = make([]reference, 1)
		raw.Into(&refs[0])
	}
	return refs
}

// at returns what stands at a path such as spec.sourceRef, or nil.
func at(d *object.Document, path string) object.Raw {
	names := strings.Split(path, ".")
	raw := map[string]object.Raw{"spec": d.Spec, "status": d.Status}[names[0]]
	for _, name := range names[1:] {
		var members map[string]object.Raw
		raw.Into(&members)
		raw = members[name]
	}
	return raw
}

func textAt(d *object.Document, path string) (text string) {
	at(d, path).Into(&text)
	return text
}

// duration is zero for a text that is none.
func duration(text string) time.Duration {
	d, _ := time.ParseDuration(text)
	return d
}
