package object

import "time"

// Metadata is what genstamp reads of metadata. Outside the webhook and pkg/freshness, nothing else parses that.
type Metadata struct {
	Key

	GenerateName    string
	UID             string
	ResourceVersion string
	Generation      int64
	Created         time.Time
	Labels          map[string]string
	Annotations     map[string]string
	Owners          []Owner
	Writes          []Write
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
	Manager     string
	Subresource string
	Time        time.Time
}

// Time is a timestamp. One that cannot be read, as in a file that was edited, is zero.
type Time struct{ time.Time }

// UnmarshalJSON never fails.
func (t *Time) UnmarshalJSON(text []byte) error {
	_ = t.Time.UnmarshalJSON(text)
	return nil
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

// OwnerUIDs returns the UID of each owner.
func (m Metadata) OwnerUIDs() (uids []string) {
	for _, owner := range m.Owners {
		uids = append(uids, owner.UID)
	}
	return uids
}

// LastWrite returns the newest write outside status, or else the creation.
func (m Metadata) LastWrite() Write {
	return m.newest(m.Created, func(w Write) bool { return w.Subresource != "status" })
}

func (m Metadata) newest(since time.Time, counts func(Write) bool) Write {
	newest := Write{Time: since}
	for _, w := range m.Writes {
		if counts(w) && !w.Time.Before(newest.Time) {
			newest = w
		}
	}
	return newest
}
