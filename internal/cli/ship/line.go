package ship

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// commandLine is the user's command, with what ship must know of it.
type commandLine struct {
	args []string
	end  int // the place in args where flags may be added

	// flagNames are its names for kubectl's connection flags. They are nil for a program that ship does not know.
	flagNames map[string]string
	// given are the connection flags among its arguments, and inherited those in its environment, by kubectl's names.
	given, inherited map[string][]string

	isDryRun        bool
	selector        string   // kubectl applies only what this selects
	hasPostRenderer bool     // of the user's own
	rollbackFlags   []string // those that helm rollback must get too
}

var (
	helmName    = regexp.MustCompile(`^helm([-_]?v?\d[\d.]*)?(\.exe)?$`)
	kubectlName = regexp.MustCompile(`^(kubectl|oc)([-_.]?v?\d[\d.]*)?(\.exe)?$`)
)

func isHelm(program string) bool    { return helmName.MatchString(filepath.Base(program)) }
func isKubectl(program string) bool { return kubectlName.MatchString(filepath.Base(program)) }

func (l commandLine) program() string { return filepath.Base(l.args[0]) }

// with returns the arguments and some more flags.
func (l commandLine) with(flags ...string) []string {
	return slices.Concat(l.args[:l.end], flags, l.args[l.end:])
}

// connectionFlags are those of kubectl that say where a request goes and as whom, with Helm's flag and variable for each.
var connectionFlags = map[string]struct{ helm, variable string }{
	"namespace":                {"namespace", "HELM_NAMESPACE"},
	"kubeconfig":               {"kubeconfig", ""},
	"context":                  {"kube-context", "HELM_KUBECONTEXT"},
	"server":                   {"kube-apiserver", "HELM_KUBEAPISERVER"},
	"token":                    {"kube-token", "HELM_KUBETOKEN"},
	"as":                       {"kube-as-user", "HELM_KUBEASUSER"},
	"as-group":                 {"kube-as-group", "HELM_KUBEASGROUPS"},
	"certificate-authority":    {"kube-ca-file", "HELM_KUBECAFILE"},
	"tls-server-name":          {"kube-tls-server-name", "HELM_KUBETLS_SERVER_NAME"},
	"insecure-skip-tls-verify": {"kube-insecure-skip-tls-verify", "HELM_KUBEINSECURE_SKIP_TLS_VERIFY"},
	"cluster":                  {},
	"user":                     {},
	"as-uid":                   {},
	"client-certificate":       {},
	"client-key":               {},
}

// What pflag must know to read a line as its program does. A word is a flag's name, with its letter after a comma.
// Any other flag is passed over.
const (
	helmSwitches = "help,h install,i generate-name,g debug dry-run kube-insecure-skip-tls-verify " +
		"no-hooks force force-replace force-conflicts"
	helmValues = "namespace,n values,f labels,l output,o set set-file set-json set-literal set-string description " +
		"name-template version repo username password keyring ca-file cert-file key-file post-renderer " +
		"post-renderer-args timeout history-max burst-limit qps registry-config repository-cache repository-config"
	// helmRollbackFlags are about how a release is applied or kept, so they hold for its rollback too.
	helmRollbackFlags = "timeout history-max no-hooks force force-replace force-conflicts burst-limit qps"

	kubectlSwitches = "help,h recursive,R dry-run insecure-skip-tls-verify"
	kubectlValues   = "namespace,n server,s filename,f selector,l output,o field-manager"
)

// flagValues are all that a line gives, by the flag's name.
type flagValues map[string][]string

func (v flagValues) last(name string) string {
	if len(v[name]) == 0 {
		return ""
	}
	return v[name][len(v[name])-1]
}

// parse returns the line, its flags and its other words.
func parse(args []string, flagNames map[string]string, switches, values string) (commandLine, flagValues, []string, error) {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.ParseErrorsAllowlist.UnknownFlags = true
	add := func(words []string, bare string) {
		for _, word := range words {
			if name, letter, _ := strings.Cut(word, ","); set.Lookup(name) == nil {
				set.StringP(name, letter, "", "")
				set.Lookup(name).NoOptDefVal = bare
			}
		}
	}
	add(strings.Fields(switches), "true")
	add(slices.AppendSeq(strings.Fields(values), maps.Values(flagNames)), "")

	l := commandLine{args: args, end: len(args), flagNames: flagNames, given: flagValues{}, inherited: flagValues{}}
	found := flagValues{}
	err := set.ParseAll(args[1:], func(flag *pflag.Flag, value string) error {
		found[flag.Name] = append(found[flag.Name], value)
		return nil
	})
	switch {
	case err != nil:
		return l, nil, nil, fmt.Errorf("%s: %w", l.program(), err)
	case found["help"] != nil:
		return l, nil, nil, fmt.Errorf("%s --help ships nothing", l.program())
	case set.ArgsLenAtDash() >= 0:
		l.end -= 1 + set.NArg() - set.ArgsLenAtDash()
	}
	for name, own := range flagNames {
		if found[own] != nil && name == "as-group" {
			l.given[name] = found[own]
		} else if found[own] != nil {
			l.given[name] = []string{found.last(own)}
		}
	}
	l.isDryRun = !slices.Contains([]string{"", "none", "false", "f", "0"}, strings.ToLower(found.last("dry-run")))
	return l, found, set.Args(), nil
}

func readHelm(args []string) (commandLine, error) {
	flagNames := map[string]string{}
	for name, flag := range connectionFlags {
		if flag.helm != "" {
			flagNames[name] = flag.helm
		}
	}
	l, flags, words, err := parse(args, flagNames, helmSwitches, helmValues)
	if err != nil {
		return l, err
	}
	if len(words) > 1 && words[0] == "secrets" { // That plugin decrypts values, and hands the rest to Helm.
		words = words[1:]
	}
	if len(words) == 0 || words[0] != "install" && words[0] != "upgrade" {
		typed := strings.Join(append([]string{l.program()}, words[:min(len(words), 1)]...), " ")
		return l, fmt.Errorf("%s ships nothing that can be gated: give helm install or helm upgrade", typed)
	}
	for name, flag := range connectionFlags {
		if value := os.Getenv(flag.variable); value != "" && name == "as-group" {
			l.inherited[name] = strings.Split(strings.Trim(value, ", "), ",")
		} else if value != "" {
			l.inherited[name] = []string{value}
		}
	}
	l.hasPostRenderer = flags.last("post-renderer") != ""
	for _, name := range slices.Concat(strings.Fields(helmRollbackFlags), slices.Sorted(maps.Values(flagNames))) {
		l.rollbackFlags = append(l.rollbackFlags, asFlags(name, flags[name])...)
	}
	return l, nil
}

func readKubectl(args []string) (commandLine, error) {
	flagNames := map[string]string{}
	for name := range connectionFlags {
		flagNames[name] = name
	}
	l, flags, _, err := parse(args, flagNames, kubectlSwitches, kubectlValues)
	if err == nil && !slices.Contains(flags["filename"], "-") && !slices.Contains(flags["filename"], "/dev/stdin") {
		err = errors.New(l.program() + " gets the tagged manifest on its standard input, so give it -f -")
	}
	l.selector = flags.last("selector")
	return l, err
}

func asFlags(name string, values []string) (flags []string) {
	for _, value := range values {
		flags = append(flags, "--"+name+"="+value)
	}
	return flags
}

// shareConnection makes the command and the gate go to one place: each gets the flags that only the other has.
func (l commandLine) shareConnection(gate *pflag.FlagSet) (commandLine, error) {
	if l.flagNames == nil {
		return l, nil
	}
	for _, name := range slices.Sorted(maps.Keys(connectionFlags)) {
		flag, given := gate.Lookup(name), l.given[name]
		ours := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			ours = list.GetSlice()
		}
		switch {
		case !flag.Changed:
			if given == nil {
				given = l.inherited[name]
			}
			for _, value := range given {
				if err := gate.Set(name, value); err != nil {
					return l, err
				}
			}
		case l.flagNames[name] == "":
			return l, fmt.Errorf("%s has no --%s, so it and the gate would differ: use a context", l.program(), name)
		case given == nil:
			added := asFlags(l.flagNames[name], ours)
			l.args, l.end, l.rollbackFlags = l.with(added...), l.end+len(added), slices.Concat(l.rollbackFlags, added)
		case !slices.Equal(given, ours):
			return l, fmt.Errorf("ship's --%s and %s's --%s differ: give one", name, l.program(), l.flagNames[name])
		}
	}
	return l, nil
}
