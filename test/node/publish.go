package node

import (
	"os"
	"os/exec"
	"runtime"
	"sync"

	"genstamp.io/genstamp/test/bed"
)

const (
	// Platform is the REGISTRY that genstamp is published to.
	Platform = Registry + "/platform"
	// Chart needs Helm's --plain-http.
	Chart = "oci://" + Platform + "/charts/genstamp"
	// Version is later than any release, and not the chart's own, so it shows where a build's version arrives.
	Version = "99.0.0"
)

// PublishVariables have `make publish` build one architecture with the tests' own flags, so that it only has to link.
func PublishVariables(version string) []string {
	return []string{
		"REGISTRY=" + Platform, "CHART_REGISTRY=", "PLAIN_HTTP=1", "VERSION=" + version,
		"ARCHES=" + runtime.GOARCH, "RELEASE_GOFLAGS=-buildvcs=false " + os.Getenv("GOFLAGS"), "MAKEFLAGS=",
	}
}

// KeepTools is the flag that keeps make from fetching its tools again, which it could not do from here.
const KeepTools = "--old-file=scripts/install-tools"

// PublishFrom runs `make publish` in a folder of source, unless the registry has that version's chart.
func PublishFrom(source, version string) error {
	if Crane("manifest", Platform+"/charts/genstamp:"+version).Err() == nil {
		return nil
	}
	cmd := exec.Command("make", KeepTools, "publish")
	cmd.Dir, cmd.Env = source, append(os.Environ(), PublishVariables(version)...)
	return bed.Run(cmd).Err()
}

// Publish puts the checkout's image and chart into the registry, as Version.
var Publish = sync.OnceValue(func() error { return PublishFrom(bed.Root(), Version) })

// InstallFlags are the README's, with what the node needs: a registry without TLS, and patience with a busy machine.
const InstallFlags = "--namespace genstamp --create-namespace --wait --set 'ownGroups={example.com}' " + ExtraFlags

// ExtraFlags are what the node adds to `helm install`.
const ExtraFlags = "--plain-http --set stampWebhook.timeoutSeconds=10"
