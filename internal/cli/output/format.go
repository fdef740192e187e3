// Package output prints what the commands find: tables, JSON, and what only a terminal shows.
package output

import (
	"fmt"

	"github.com/spf13/cobra"
)

// Format is the flag -o.
type Format string

// AddFlag adds -o to a command.
func (o *Format) AddFlag(cmd *cobra.Command) {
	cmd.Flags().StringVarP((*string)(o), "output", "o", "table", "table or json")
}

// IsJSON refuses any other value than the two.
func (o Format) IsJSON() (bool, error) {
	if o != "table" && o != "json" {
		return false, fmt.Errorf("-o: expected table or json, found %q", string(o))
	}
	return o == "json", nil
}
