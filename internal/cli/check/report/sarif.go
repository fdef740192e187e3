package report

import (
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/process/buildinfo"
)

// The part of SARIF 2.1.0 that genstamp writes.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool        sarifTool         `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifTool struct {
		Driver sarifDriver `json:"driver"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               crdpolicy.RuleID `json:"id"`
		ShortDescription sarifText        `json:"shortDescription"`
		FullDescription  sarifText        `json:"fullDescription"`
		Help             sarifText        `json:"help"`
	}
	sarifInvocation struct {
		ExecutionSuccessful bool          `json:"executionSuccessful"`
		Notifications       []sarifResult `json:"toolExecutionNotifications,omitempty"`
	}
	sarifResult struct {
		RuleID    crdpolicy.RuleID `json:"ruleId,omitempty"`
		Level     string           `json:"level"`
		Message   sarifText        `json:"message"`
		Locations []sarifLocation  `json:"locations,omitempty"`
	}
	sarifLocation struct {
		Physical sarifPhysical  `json:"physicalLocation,omitzero"`
		Logical  []sarifLogical `json:"logicalLocations,omitempty"`
	}
	sarifPhysical struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region,omitzero"`
	}
	sarifArtifact struct {
		URI string `json:"uri"`
	}
	sarifRegion struct {
		StartLine int `json:"startLine"`
	}
	sarifLogical struct {
		Name string `json:"fullyQualifiedName"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

// sarifEscaper keeps users' text from reading as a link or a placeholder.
var sarifEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// SARIF writes the report for code scanning tools.
func SARIF(w io.Writer, r Report) error {
	run := sarifRun{Tool: sarifTool{sarifDriver{Name: "genstamp", Version: buildinfo.Version}}, Results: []sarifResult{}}
	for _, rule := range crdpolicy.Rules {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules,
			sarifRule{rule.ID, sarifText{rule.Summary}, sarifText{rule.Why}, sarifText{rule.Fix.Text("") + crdpolicy.ControllerDuty}})
	}
	for _, crd := range r.CRDs {
		for _, f := range crd.Findings {
			message := sarifText{sarifEscaper.Replace(fmt.Sprintf("%s %s: %s.", crd.Name, f.Version, f.Message+f.Note()))}
			location := sarifLocation{physical(crd.File, crd.Lines[f.Violation]), []sarifLogical{{crd.Name + "/" + f.Version}}}
			run.Results = append(run.Results, sarifResult{f.Rule.ID, severity(f.Level()), message, []sarifLocation{location}})
		}
	}
	invocation := sarifInvocation{ExecutionSuccessful: len(r.Problems) == 0}
	for _, problem := range r.Problems {
		notification := sarifResult{Level: "error", Message: sarifText{sarifEscaper.Replace(problem.Error())}}
		if isRealFile(problem.File) {
			notification.Locations = []sarifLocation{{Physical: physical(problem.File, problem.Line)}}
		}
		invocation.Notifications = append(invocation.Notifications, notification)
	}
	run.Invocations = []sarifInvocation{invocation}
	return output.JSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func physical(file string, line int) sarifPhysical {
	if !isRealFile(file) {
		return sarifPhysical{}
	}
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	if filepath.IsAbs(file) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return sarifPhysical{sarifArtifact{uri.String()}, sarifRegion{line}}
}
