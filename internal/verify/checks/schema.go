package checks

import (
	"fmt"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/verify/record"
)

func schema(run *record.Run) Finding {
	verdict := run.CRD
	if verdict == nil {
		return skip("%s", run.WhyNoCRD)
	}
	var broken []string
	for _, finding := range verdict.Findings {
		broken = append(broken, fmt.Sprintf("%s breaks %s: %s", finding.Version, finding.Rule.ID, finding.Message))
	}
	switch {
	case verdict.Denied():
		return fail(nil, "%s", strings.Join(broken, "; "))
	case verdict.Exemption != nil:
		return skip("the CRD is exempt (%s), though %s", verdict.Exemption.Reason, strings.Join(broken, "; "))
	case len(broken) > 0:
		return pass("with a warning: %s", strings.Join(broken, "; "))
	}
	return pass("%s breaks no rule", verdict.CRD)
}

// BlamesSchema reports whether the report holds a fault of the CRD, which may be why no generation can be read.
func BlamesSchema(run *record.Run) bool {
	return schema(run).failed() && !slices.Contains(run.Skipped, Schema)
}
