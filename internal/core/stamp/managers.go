package stamp

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// SpecManagers returns the field managers that own part of the desired state. One that has only written metadata
// or status is not among them. Under review, the API server has already recorded the write itself.
func (o *Object) SpecManagers() (managers []string) {
	if len(o.managedFields) == 0 {
		return nil
	}
	r := jsonscan.NewReader(o.managedFields)
	for range r.Elements() {
		if manager, ownsSpec := readManager(r); ownsSpec {
			managers = append(managers, manager)
		}
	}
	return managers
}

func readManager(r *jsonscan.Reader) (manager string, ownsSpec bool) {
	for name := range r.Members() {
		switch string(name) {
		case "manager":
			manager = r.Text()
		case "fieldsV1":
			for field := range r.Members() {
				ownsSpec = ownsSpec || string(field) != "f:metadata" && string(field) != "f:status"
			}
		}
	}
	return manager, ownsSpec
}

// releaseAnnotationsMap returns the patch that ends the claim of a request's writer on the map that it made for it.
// The claim would outlive the map, and conflict with the first server-side apply of any annotation.
func (o *Object) releaseAnnotationsMap() (patch []Operation) {
	var entries []struct {
		Fields struct {
			Metadata struct {
				Annotations map[string]struct{} `json:"f:annotations"`
			} `json:"f:metadata"`
		} `json:"fieldsV1"`
	}
	if json.Unmarshal(o.managedFields, &entries) != nil {
		return nil
	}
	for i, entry := range entries {
		_, ownsMap := entry.Fields.Metadata.Annotations["."]
		_, ownsRequest := entry.Fields.Metadata.Annotations["f:"+RedeployKey]
		if ownsMap && ownsRequest {
			patch = append(patch, operation(fmt.Sprintf("/metadata/managedFields/%d/fieldsV1/f:metadata/f:annotations/.", i), nil))
		}
	}
	return patch
}
