package checks

import (
	"genstamp.io/genstamp/internal/verify/record"
	"genstamp.io/genstamp/pkg/config"
)

// Override returns the entry of stamp.overrides that suits the kind. It sets only what the run has decided.
func Override(run *record.Run) config.StampOverride {
	override := config.StampOverride{Match: config.Match{run.Kind.Resource()}}
	if keeps := Lookup(KeepsAnnotations).Judge(run); keeps.Result != Skip {
		override.Enabled = new(keeps.passed())
	}
	// A bump that did no harm gets no entry: true would vouch for webhooks that the run may not have met.
	refusesBump := run.Admission.BumpRefused != "" && !run.Admission.HarmedByID()
	harmedByBump := Lookup(RedeployIsHarmless).Judge(run).failed()
	if refusesBump || harmedByBump {
		override.GenerationBump = new(false)
	}
	if harmedByBump && bumpBroughtID(run) { // Either may be the cause.
		override.Enabled = new(false)
	}
	return override
}
