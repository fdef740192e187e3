package readiness

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/health/freshness"
)

// object reads a spec and a status from the members of flow mappings.
func object(t *testing.T, apiVersion, kind, spec, status string) Subject {
	t.Helper()
	data, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{spec: {%s}, status: {%s}}", spec, status))
	if err != nil {
		t.Fatal(status, err)
	}
	var raw struct{ Spec, Status json.RawMessage }
	if err := json.Unmarshal(data, &raw); err != nil {
		t.Fatal(err)
	}
	parsed, err := freshness.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	convert := func(conditions []freshness.Condition) (converted []Condition) {
		for _, c := range conditions {
			converted = append(converted, Condition(c))
		}
		return converted
	}
	o := Subject{APIVersion: apiVersion, Kind: kind, Spec: raw.Spec, Status: raw.Status, Conditions: convert(parsed.Conditions)}
	return o
}

// conditions spells out "Type=Status=Reason ...".
func conditions(short string) string {
	var list []string
	for one := range strings.FieldsSeq(short) {
		parts := append(strings.Split(one, "="), "")
		list = append(list, fmt.Sprintf("{type: %s, status: %q, reason: %q}", parts[0], parts[1], parts[2]))
	}
	return "conditions: [" + strings.Join(list, ", ") + "]"
}

// verdicts holds, for each readiness, the cases that must get it.
type verdicts map[Readiness][]string

func (v verdicts) check(t *testing.T, statusOf func(string) string) {
	t.Helper()
	for want, cases := range v {
		for _, c := range cases {
			if got := Custom(object(t, "example.com/v1", "Widget", "", statusOf(c))); got.Readiness != want {
				t.Errorf("%s\nis %s (%s), want %s", c, got.Readiness, got.Message, want)
			}
		}
	}
}

func TestAPhaseIsReadAsAWhole(t *testing.T) {
	verdicts{
		Ready: {
			"Running", "ClusterRunning", "UP_TO_DATE", "Cluster in healthy state", "ProvisioningSucceeded", "UpgradeComplete",
			"ReadyToUse", "Ready for connections", "DeploymentReady", "HEALTH_OK", "Bound",
		},
		NotReady: {
			"WaitingForPodsReady", "Waiting for backup to complete", "AwaitingHealthy", "PendingComplete", "ReadyToInstall",
			"ReadyForApproval", "InstallReady", "UpgradeReady", "PartiallyReady", "PartlyAvailable", "BecomingReady", "ScalingReady",
			"UpgradeRunning", "Running migrations", "UpgradeAccepted", "Ready, upgrading", "RollingUpdate", "RolledBack", "RollbackComplete",
			"UpdateFailed", "DEPLOYED_NOT_READY", "Unhealthy", "Uninitialized", "NotStarted", "Setting up primary", "CrashLoopBackOff",
			"ACTION_REQUIRED", "Unknown", "Paused", "Hibernated", "WaitForPodsReady", "NeverReady", "Failed: secret not found", "FailedNoCapacity",
			"Error: no nodes available", "Failed to reconcile: " + strings.Repeat("and so on ", 9),
		},
		Unknown: {"Blue", "ScaledDown", "NoErrors"},
	}.check(t, func(phase string) string { return fmt.Sprintf("phase: %q", phase) })
}

func TestConditions(t *testing.T) {
	verdicts{
		Ready: {
			"Deployed=False Deployed=True", "AllReplicasReady=True NoErrors=True NoWarnings=False",
			"Available=True Progressing=True=NewReplicaSetAvailable Degraded=False", "Available=True=Reconciling",
			"Available=True UpgradeAvailable=False", "Available=True LastBackupSucceeded=False=BackupFailed",
			"Available=True Upgradeable=False=VersionMismatch", "Available=True GatewayReady=False=Disabled",
			"Running=True=Successful", "Running=True=Running Available=True", "Completed=True FailureHookCompleted=Unknown",
		},
		NotReady: {
			"Ready=Unknown", "NotReady=True", "Available=True Progressing=True=RollingOut", "Available=True NoErrors=False",
			"Available=True Progressing=False=ProgressDeadlineExceeded", "Available=True Progressing=Unknown=RolloutPaused",
			"Available=True Progressing=True=WaitingForPodsReady", "Available=True ScalingUp=True", "Available=True RollingOut=True",
			"Available=True PendingRestart=True", "Available=True MachinesUpToDate=False", "Complete=True=Failed",
			"Running=True=Running", "Running=True=Running Successful=True", "Running=False=Running Failure=True=Failed",
			"Reconcile=False=InvalidSpec Deployed=True", "Promoted=Unknown=Progressing", "Issuing=True",
			"Active=False=FlavorNotFound",
		},
		Failed:  {"Ready=True Stalled=True"},
		Unknown: {"Synchronizing=False=WaitingForSchedule", "Initialized=True", "Degraded=False", "Validation=Unknown", "OwnerSet=True=Done"},
	}.check(t, conditions)
}

func TestConditionsBesideReady(t *testing.T) {
	verdicts{
		Ready: {
			"Issuing=True", "Issuing=False=Failed", "BackupFailed=True", "LastBackupSucceeded=False=LastBackupFailed", "BackupInProgress=True",
			"ContinuousArchiving=False=ContinuousArchivingFailing", "TestSuccess=False=TestFailed", "Warning=True=DeprecatedFields",
			"Active=False=TimedOut", "Fallback=False=NoFallbackFound", "LiveMigratable=False=DisksInvalid", "AgentConnected=False",
			"ProxyReady=False=NotConfigured", "LastAsyncOperation=True=Success", "RollingOut=False=NotRollingOut",
			"Progressing=True=Reconciling", "ConflictResolved=True", "Healthy=True=RecoveredFromFailure", "MemoryPressure=False=HasSufficientMemory",
			"Warning=True=QuotasPluginConflict", "LicenseValid=False=Expired", "UpdatingEnabled=True",
			"WaitForReadiness=True=Done", "Health=True=FailureNotDetected", "Drift=False=NoCriticalErrors", "Applied=True=CompletedWithoutErrors",
		},
		NotReady: {
			"Synced=False", "Reconciling=True", "Degraded=True", "RollingOut=True", "RollingUpdate=True", "UpgradeInProgress=True",
			"HasErrors=True", "UpdateFailed=True", "Fallback=True", "LastAsyncOperation=False=AsyncUpdateFailure",
			"AsyncOperation=False=Ongoing", "MachinesUpToDate=False", "DatabaseReady=False=ConnectionRefused",
			"Progressing=True=ReplicaSetUpdated", "Ready=True=Upgrading", "LastAsyncOperation=False=UpdateFailedNotFound",
			"Warning=True=MetadataUpdateFailed", "ReplacingNodes=True", "Secrets=False=SecretNotFoundError", "WaitForReadiness=True=WaitingForPodsReady",
		},
	}.check(t, func(others string) string { return conditions("Ready=True " + others) })
}

func TestFields(t *testing.T) {
	verdicts{
		Ready: {
			"readyToUse: true", `ready: "True"`, "ready: 3/3", "health: {status: Healthy}", "replicas: 2, readyReplicas: 2",
			"phase: Ready, ceph: {health: HEALTH_WARN}", "phase: Running, desiredState: Stopping, lastError: it was slow",
			"phase: Running, error: none, message: 0 failed", "phase: Running, proxy: {ready: false}", "phase: Running, proxyReady: false",
			"replicas: 3, readyReplicas: 3, backupRestoreReady: false",
			"phase: Running, proxy: {replicas: 2}, sets: [{replicas: 2, readyReplicas: 2}]",
		},
		NotReady: {
			"state: initializing, " + conditions("initializing=True ready=True"), "phase: Ready, " + conditions("Degraded=True Ready=True"),
			"sets: [{replicas: 2, updatedReplicas: 2}], " + conditions("HostReady=True"), "connection: {lastObservedState: TRANSIENT_FAILURE}",
			"ready: false", `ready: "False"`, "ready: 2/3", "error: {message: no disk}", "errMsg: no route", "phase: Completed, pass: false",
			"phase: Running, degraded: true", "phase: Running, message: Failed to mount", "phase: Ready, health: unknown",
			"phase: Running, replicas: 3, readyReplicas: 1", "phase: Running, instances: 3, readyInstances: 2",
			"expectedMachines: 3, currentHealthy: 1", "state: ready, size: 3, ready: 2", "phase: Running, unavailableReplicas: 1",
			"phase: Running, currentRevision: a, updateRevision: b", "phase: Running, store: {state: Provisioning}",
			"phase: Bound, lastOperation: {state: Failed}", "phase: Running, sync: {success: false}", "api: {state: Ready}, db: {state: Warning}",
			conditions("Accepted=True") + ", listeners: [{" + conditions("Programmed=False") + "}]",
		},
		Unknown: {
			"state: 1", "endpoint: a", "replicas: 2", "phase: Blue, database: {state: Ready}", "lastRun: {state: Failed}",
			"members: [{state: Running}]", "desiredState: Running",
		},
	}.check(t, func(status string) string { return status })
}

func TestFieldsBesideReady(t *testing.T) {
	verdicts{
		Ready: {
			"phase: Polling", "ceph: {health: HEALTH_WARN}", "ceph: {health: HEALTH_OK, previousHealth: HEALTH_ERR}",
			"backup: {state: Failed}", "lastBackupStatus: Failed", "history: [{status: failed}]", "lastAppliedSpec: {onError: {state: Failed}}",
			"replicas: 3, readyReplicas: 2", "store: {state: Pending}", "replicas: 0, readyReplicas: 0", "lastError: it was slow",
			"listeners: [{" + conditions("Programmed=False=Pending") + "}]",
		},
		NotReady: {
			"phase: Upgrading", "ceph: {health: HEALTH_ERR}", "storage: {pool: {status: Degraded}}", "updateStatus: failed",
			"model: {transitionStatus: BlockedByFailedLoad}", "connector: {tasks: [{state: RUNNING}, {state: FAILED}]}", "store: {healthy: false}",
			"failureMessage: the machine is gone", "replicas: 1, upToDateReplicas: 0", "replicas: 3, readyReplicas: 0",
			"listeners: [{" + conditions("ResolvedRefs=False=InvalidCertificateRef") + "}]",
		},
	}.check(t, func(fields string) string { return conditions("Ready=True") + ", " + fields })
}

func TestWhatTheKindAndTheSpecChange(t *testing.T) {
	for _, c := range []struct{ kind, spec, status, want string }{
		{"VolumeBackup", "", "phase: Running, message: 3 of 9", "not-ready: status.phase is Running: 3 of 9"},
		{"VolumeBackup", "", conditions("Ready=True BackupFailed=True"), "not-ready: BackupFailed is True"},
		{"RayJob", "", "jobStatus: RUNNING", "not-ready"},
		{"Workflow", "", "phase: Succeeded, nodes: {try1: {phase: Failed}}", "ready: status.phase is Succeeded"},
		{"Pool", "", "phase: Ready, nodes: [{state: Up}, {state: Down}]", "not-ready: status.nodes[1].state is Down"},
		{"Pool", "pause: true", "state: paused", "ready"},
		{"Pool", "replicas: 3", "phase: Running, replicas: 1, readyReplicas: 1", "not-ready: status.readyReplicas is 1 of 3"},
		{"Pool", "replicas: 3", conditions("Ready=True") + ", replicas: 1, readyReplicas: 1, updatedReplicas: 1", "ready"},
		{"Pool", "replicas: 3", "phase: Running, replicas: 4, readyReplicas: 4, updatedReplicas: 3", "not-ready: status.updatedReplicas is 3 of 4"},
	} {
		expect(t, Custom(object(t, "example.com/v1", c.kind, c.spec, c.status)), c.want)
	}
}

// expect checks the start of "<readiness>: <message>".
func expect(t *testing.T, result Result, want string) {
	t.Helper()
	if got := fmt.Sprintf("%s: %s", result.Readiness, result.Message); !strings.HasPrefix(got, want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
