package wake

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"genstamp.io/genstamp/internal/core/object"
)

// RecordKey is the annotation in which a counterpart lists the changes that it was woken for.
// genstamp.io/redeploy could not serve: the CLI, or a second source, overwrites it.
const RecordKey = "genstamp.io/woken-for"

// source names a `when` object.
type source struct {
	Resource  string `json:"resource"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func sourceOf(resource string, key object.Key) source {
	return source{Resource: resource, Namespace: key.Namespace, Name: key.Name}
}

// fits reports whether a reference means s. A missing namespace on either side fits any.
func (r source) fits(s source) bool {
	sameNamespace := r.Namespace == s.Namespace || r.Namespace == "" || s.Namespace == ""
	return r.Resource == s.Resource && (s.Name == allSources || r.Name == s.Name && sameNamespace)
}

// change is a source reaching a generation, or being deleted.
type change struct {
	source
	UID        string `json:"uid"`
	Generation int64  `json:"generation"`
	Gone       bool   `json:"gone,omitempty"`
}

// idNamespace must never change: leaders of two releases have to derive the same ID.
var idNamespace = uuid.NewSHA1(uuid.NameSpaceDNS, []byte("wake.genstamp.io"))

func (c change) id() string {
	return uuid.NewSHA1(idNamespace, fmt.Appendf(nil, "%s/%d/%t", c.UID, c.Generation, c.Gone)).String()
}

// record holds the last change of each source that a counterpart was woken for.
type record []change

// Past maxRecorded sources of one kind, a record holds one summary of them all, named allSources.
const maxRecorded, allSources = 32, "*"

// summarise returns an entry whose UID changes whenever one of the sources comes, changes or goes.
func summarise(resource string, sources map[source]liveSource) change {
	var ids []string
	for _, live := range sources {
		ids = append(ids, live.id())
	}
	slices.Sort(ids)
	return change{source: source{Resource: resource, Name: allSources}, UID: uuid.NewSHA1(idNamespace, []byte(strings.Join(ids, ","))).String()}
}

func (r record) summarises(resource string) bool {
	_, found := r.of(source{Resource: resource, Name: allSources})
	return found
}

// parseRecord reads an annotation that anyone may have edited. One that cannot be read counts as empty.
func parseRecord(text string) (r record) {
	if json.Unmarshal([]byte(text), &r) != nil {
		return nil
	}
	return r
}

func (r record) String() string {
	text, _ := json.Marshal(r) // Strings, numbers and booleans cannot fail.
	return string(text)
}

func (r record) of(s source) (change, bool) {
	if i := slices.IndexFunc(r, func(c change) bool { return c.source == s }); i >= 0 {
		return r[i], true
	}
	return change{}, false
}

// covers reports whether the counterpart was woken for c, or for something later in its source's life.
func (r record) covers(c change) bool {
	last, found := r.of(c.source)
	return found && last.UID == c.UID && (last.Gone || !c.Gone && last.Generation >= c.Generation)
}

// with returns the record after a wake for changes, less the sources that are no longer named.
func (r record) with(changes []change, named func(source) bool) record {
	kept := slices.DeleteFunc(slices.Clone(r), func(old change) bool {
		_, replaced := record(changes).of(old.source)
		return replaced || !named(old.source)
	})
	return append(kept, changes...)
}
