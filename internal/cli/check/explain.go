package check

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli/check/report"
	"genstamp.io/genstamp/internal/core/crdpolicy"
)

func newExplain() *cobra.Command {
	return &cobra.Command{
		Use:       "explain [RULE]",
		Short:     "Say why a rule matters and how to meet it, or list the rules",
		Example:   "  genstamp explain no-subresource",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: crdpolicy.IDs(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return report.Rules(cmd.OutOrStdout())
			}
			rule := crdpolicy.Lookup(crdpolicy.RuleID(args[0]))
			if rule == nil {
				return fmt.Errorf("unknown rule %q; the rules are %s", args[0], strings.Join(crdpolicy.IDs(), ", "))
			}
			return report.Explain(cmd.OutOrStdout(), rule)
		},
	}
}
