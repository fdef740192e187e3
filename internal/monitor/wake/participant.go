package wake

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/config"
)

// Participant is what is kept of a source or a counterpart of a wake rule. Only a counterpart has references,
// and only a stamped one a record.
type Participant struct {
	object.Object
	references []source
	record     record
}

func (o Participant) refersTo(s source) bool {
	return slices.ContainsFunc(o.references, func(reference source) bool { return reference.fits(s) })
}

func (o Participant) needsWakeFor(c change) bool { return o.refersTo(c.source) && !o.record.covers(c) }

// mayHaveMissed reports whether a source, found at a start, can have changed since o's controller last read it.
func (o Participant) mayHaveMissed(live liveSource) bool {
	if o.Treatment == stamp.LeftAsSent && o.Generation > 1 {
		// The time in managedFields stands in for the record. A wake mostly lands in the second of its cause.
		return live.written.After(o.Written)
	}
	// A controller reads the source for a new object anyway. Times are in whole seconds, so a tie wakes.
	_, woken := o.record.of(live.source)
	return woken || !live.written.Before(o.Created)
}

// Parser returns the parser for the objects of a <plural>.<group>, which adds to what base reads.
func Parser(cfg *config.Config, resource string, base kube.Parser[object.Object]) kube.Parser[Participant] {
	rules := slices.DeleteFunc(slices.Clone(cfg.Wake), func(rule config.WakeRule) bool { return rule.Redeploy != resource })
	settings := cfg.StampSettingsOf(resource)
	return func(data []byte) (o Participant, err error) {
		if o.Object, err = base(data); err != nil || len(rules) == 0 {
			return o, err
		}
		o.Treatment = settings.TreatmentOf(stamp.Parse(data))
		if o.Treatment == stamp.Stamped { // A record from before is never brought up to date, and would cause a wake at each start.
			for _, found := range namesAt(data, []string{"metadata", "annotations", RecordKey}) {
				o.record = parseRecord(found.Name)
			}
		}
		for _, rule := range rules {
			keys := []object.Key{o.Key}
			if rule.By != "name" {
				keys = namesAt(data, strings.Split(rule.By, "."))
			}
			for _, key := range keys {
				key.Namespace = cmp.Or(key.Namespace, o.Namespace)
				o.references = append(o.references, sourceOf(rule.When, key))
			}
		}
		return o, nil
	}
}

// namesAt returns the strings at a path, through any lists on the way. A field called name takes
// the namespace beside it, as in an object reference. Whatever has another shape names nothing.
func namesAt(value object.Raw, path []string) (keys []object.Key) {
	switch {
	case jsontext.Value(value).Kind() == jsontext.KindBeginArray:
		var entries []object.Raw
		value.Into(&entries)
		for _, entry := range entries {
			keys = append(keys, namesAt(entry, path)...)
		}
	case len(path) == 0:
		var name string
		if value.Into(&name); name != "" {
			keys = append(keys, object.Key{Name: name})
		}
	default:
		var members map[string]object.Raw
		var namespace string
		if value.Into(&members); len(path) == 1 && path[0] == "name" {
			members["namespace"].Into(&namespace)
		}
		keys = namesAt(members[path[0]], path[1:])
		for i := range keys {
			keys[i].Namespace = cmp.Or(keys[i].Namespace, namespace)
		}
	}
	return keys
}
