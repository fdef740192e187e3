package health

import "genstamp.io/genstamp/internal/core/health/freshness"

// Conditions returns an object's conditions of a type: the one in status.conditions or, failing
// that, one for each live entry that has it, such as each parent of a route. One that names no
// generation takes that of its entry.
func Conditions(o freshness.Object, conditionType string) (found []freshness.Condition) {
	if c, there := o.Condition(conditionType); there {
		return []freshness.Condition{c}
	}
	for _, entry := range o.LiveEntries() {
		if c, there := (freshness.Object{Conditions: entry.Conditions}).Condition(conditionType); there {
			if c.ObservedGeneration == 0 {
				c.ObservedGeneration = entry.ObservedGeneration
			}
			found = append(found, c)
		}
	}
	return found
}
