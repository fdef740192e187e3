package check

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli/check/report"
	"genstamp.io/genstamp/internal/cli/verify"
	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/verify/checks"
)

func newExplain() *cobra.Command {
	return &cobra.Command{
		Use:       "explain [RULE | CHECK]",
		Short:     "Say why a CRD rule or a verify check matters, and how to meet it",
		Example:   "  genstamp explain no-subresource\n  genstamp explain not-early",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: append(crdpolicy.IDs(), checks.IDs()...),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.Join(report.Rules(cmd.OutOrStdout()), verify.ListChecks(cmd.OutOrStdout()))
			}
			if check := checks.Lookup(args[0]); check != nil {
				return verify.Explain(cmd.OutOrStdout(), check)
			}
			rule := crdpolicy.Lookup(crdpolicy.RuleID(args[0]))
			if rule == nil {
				return fmt.Errorf("unknown rule %q; the rules are %s; the checks of verify are %s",
					args[0], strings.Join(crdpolicy.IDs(), ", "), strings.Join(checks.IDs(), ", "))
			}
			return report.Explain(cmd.OutOrStdout(), rule)
		},
	}
}
