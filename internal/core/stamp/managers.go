package stamp

import "genstamp.io/genstamp/internal/text/jsonscan"

// SpecManagers is the function of that name for an object under review. The API server has by then
// recorded the write itself in managedFields.
func (o *Object) SpecManagers() []string { return SpecManagers(o.managedFields) }

// SpecManagers returns the field managers that own part of the desired state, given
// metadata.managedFields as JSON. One that has only written metadata or status is not among them.
func SpecManagers(managedFields []byte) (managers []string) {
	if len(managedFields) == 0 {
		return nil
	}
	r := jsonscan.NewReader(managedFields)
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
