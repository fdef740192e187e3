package doctor

import (
	"fmt"
	"slices"

	"genstamp.io/genstamp/internal/core/catalogue"
)

// judgeManagers finds an object that is stamped although its client, such as Terraform, cannot bear that.
func (d *diagnosis) judgeManagers() {
	cfg := d.cluster.config.Stamp
	optedOut := func(manager string) bool { return slices.Contains(cfg.PlainManagers, "!"+manager) }
	for _, o := range d.objects {
		for _, manager := range o.specManagers {
			fact := catalogue.PlainManager.OfManager(manager)
			if fact == nil || optedOut(manager) || !o.reachesWebhook || o.controlled || !d.settings.ForManagers(cfg, o.specManagers).Enabled {
				continue
			}
			message := fmt.Sprintf("%s is written by %s, as the field manager %s. With the stamp, its applies fail or its plans are never empty.", o.Ref, fact.Project, manager)
			d.add(plainManager, leaveAsSent, message).managers = slices.DeleteFunc(slices.Clone(fact.Managers), optedOut)
			return
		}
	}
}
