package object

import "genstamp.io/genstamp/internal/text/jsonscan"

// Metadata is read in one pass. With a plain struct, an audit of 10,000 objects takes half as much CPU time again.

// ParseMetadata reads the metadata of a whole object.
func ParseMetadata(data []byte) (m Metadata, err error) {
	r := jsonscan.NewReader(data)
	r.Member("metadata", func() { m.read(r) })
	return m, r.Close()
}

// UnmarshalJSON lets a plain struct hold metadata.
func (m *Metadata) UnmarshalJSON(text []byte) error {
	r := jsonscan.NewReader(text)
	m.read(r)
	return r.Close()
}

// Identify returns what lists and watches go by. It runs before each object's parser, so it keeps nothing else and reads no further.
func Identify(data []byte) (key Key, resourceVersion string) {
	r := jsonscan.NewReader(data)
	for name := range r.Members() {
		if string(name) != "metadata" {
			continue
		}
		for name := range r.Members() {
			switch string(name) {
			case "namespace":
				key.Namespace = r.Text()
			case "name":
				key.Name = r.Text()
			case "resourceVersion":
				resourceVersion = r.Text()
			}
		}
		break
	}
	return key, resourceVersion
}

func (m *Metadata) read(r *jsonscan.Reader) {
	for name := range r.Members() {
		switch string(name) {
		case "namespace":
			m.Namespace = r.Text()
		case "name":
			m.Name = r.Text()
		case "generateName":
			m.GenerateName = r.Text()
		case "uid":
			m.UID = r.Text()
		case "resourceVersion":
			m.ResourceVersion = r.Text()
		case "generation":
			m.Generation = r.Int()
		case "creationTimestamp":
			_ = m.Created.UnmarshalJSON(r.Raw())
		case "labels":
			m.Labels = readTexts(r)
		case "annotations":
			m.Annotations = readTexts(r)
		case "ownerReferences":
			Raw(r.Raw()).Into(&m.Owners)
		case "managedFields":
			for range r.Elements() {
				m.Writes = append(m.Writes, readWrite(r))
			}
		}
	}
}

func readTexts(r *jsonscan.Reader) map[string]string {
	texts := map[string]string{}
	for name := range r.Members() {
		texts[string(name)] = r.Text()
	}
	return texts
}

func readWrite(r *jsonscan.Reader) (w Write) {
	for name := range r.Members() {
		switch string(name) {
		case "manager":
			w.Manager = r.Text()
		case "subresource":
			w.Subresource = r.Text()
		case "time":
			_ = w.Time.UnmarshalJSON(r.Raw())
		}
	}
	return w
}
