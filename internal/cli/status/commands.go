// Package status holds the commands that find and cure stale status (audit, wait and redeploy),
// and those that follow a deployment (status and history).
package status

import (
	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli"
)

// Commands returns the commands of this package.
func Commands(globals *cli.Globals) []*cobra.Command {
	return []*cobra.Command{newWait(globals), newRedeploy(globals), newStatus(globals), newHistory(globals)}
}
