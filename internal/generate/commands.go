package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"genstamp.io/genstamp/internal/cli/root"
)

// commandParts returns the list of the CLI's commands, and the usage of each on its own page.
func commandParts() []part {
	cli := root.Command("genstamp")
	parts := []part{docsPart("docs/reference/cli.md", func() string { return commandList(cli) })}
	for _, command := range cli.Commands() {
		if command.GroupID == "" { // version and options need no page.
			continue
		}
		usage := docsPart("docs/reference/"+command.Name()+".md", func() string { return commandUsage(command) })
		usage.newFile = fmt.Sprintf("# %s\n\n%s.\n\n## Usage\n\n%s%s", command.CommandPath(), command.Short, docsMarker, docsEndMarker)
		parts = append(parts, usage)
	}
	return parts
}

func commandList(cli *cobra.Command) string {
	var list strings.Builder
	for _, group := range cli.Groups() {
		fmt.Fprintf(&list, "\n| %s | |\n|---|---|\n", strings.TrimSuffix(group.Title, ":"))
		for _, command := range cli.Commands() {
			if command.GroupID == group.ID {
				fmt.Fprintf(&list, "| [`%s`](%[1]s.md) | %s |\n", command.Name(), markdownCell.Replace(command.Short))
			}
		}
	}
	return list.String() + "\n"
}

func commandUsage(command *cobra.Command) string {
	var rows strings.Builder
	command.NonInheritedFlags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			rows.WriteString(flagRow(flag))
		}
	})
	usage := fmt.Sprintf("\n```\n%s\n```\n\n", command.UseLine())
	if rows.Len() > 0 {
		usage += "| Flag | Default | Meaning |\n|---|---|---|\n" + rows.String() + "\n"
	}
	return usage + "[Every command](cli.md#flags-of-every-command) also takes `--config`, and kubectl's connection flags such as `-n`.\n\n"
}

func flagRow(flag *pflag.Flag) string {
	argument, meaning := pflag.UnquoteUsage(flag)
	name := strings.TrimSpace("--" + flag.Name + " " + argument)
	if flag.Shorthand != "" {
		name = "-" + flag.Shorthand + ", " + name
	}
	byDefault := "`" + flag.DefValue + "`"
	switch flag.DefValue {
	case "", "[]", "false":
		byDefault = ""
	}
	return fmt.Sprintf("| `%s` | %s | %s |\n", name, byDefault, markdownCell.Replace(meaning))
}

var markdownCell = strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`, "_", `\_`)
