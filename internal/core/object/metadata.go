package object

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// Metadata is what genstamp reads of metadata. Outside the webhook and pkg/freshness, nothing else parses that.
type Metadata struct {
	Key

	GenerateName    string            `json:"generateName"`
	UID             string            `json:"uid"`
	ResourceVersion string            `json:"resourceVersion"`
	Generation      int64             `json:"generation"`
	Created         Time              `json:"creationTimestamp"`
	Labels          map[string]string `json:"labels"`
	Annotations     map[string]string `json:"annotations"`
	Owners          []Owner           `json:"ownerReferences"`
	Writes          []Write           `json:"managedFields"`
}

// Owner is an entry of ownerReferences.
type Owner struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	UID        string `json:"uid"`
	Controller bool   `json:"controller"`
}

// Write is an entry of managedFields.
type Write struct {
	Manager     string `json:"manager"`
	Subresource string `json:"subresource"`
	Time        Time   `json:"time"`
}

// Time is a timestamp. One that cannot be read, as in a file that was edited, is zero.
type Time struct{ time.Time }

// UnmarshalJSON never fails.
func (t *Time) UnmarshalJSON(text []byte) error {
	_ = t.Time.UnmarshalJSON(text)
	return nil
}

// lenient takes what the API server and kubectl take.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// ParseMetadata reads the metadata of a whole object.
func ParseMetadata(data []byte) (Metadata, error) {
	var whole struct {
		Metadata Metadata `json:"metadata"`
	}
	err := json.Unmarshal(data, &whole, lenient)
	return whole.Metadata, err
}

// Identify returns what lists and watches go by. It runs before each object's parser, so it reads no further than it must.
func Identify(data []byte) (key Key, resourceVersion string) {
	r := jsonscan.NewReader(data)
	for name := range r.Members() {
		if string(name) != "metadata" {
			continue
		}
		texts := map[string]*string{"namespace": &key.Namespace, "name": &key.Name, "resourceVersion": &resourceVersion}
		for name := range r.Members() {
			if text := texts[string(name)]; text != nil {
				*text = r.Text()
			}
		}
		break
	}
	return key, resourceVersion
}

// Controller returns the owner that is a controller, or the zero value.
func (m Metadata) Controller() Owner {
	for _, owner := range m.Owners {
		if owner.Controller {
			return owner
		}
	}
	return Owner{}
}

// LastWrite returns the newest write outside status, or else the creation.
func (m Metadata) LastWrite() Write {
	return m.newest(m.Created, func(w Write) bool { return w.Subresource != "status" })
}

func (m Metadata) newest(since Time, counts func(Write) bool) Write {
	newest := Write{Time: since}
	for _, w := range m.Writes {
		if counts(w) && !w.Time.Before(newest.Time.Time) {
			newest = w
		}
	}
	return newest
}
