package traces

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// otlpFromEnvironment returns the exporter that the OTEL_ variables ask for, or nil. It reads those that
// Go's SDK leaves to the program; the SDK reads the rest. It connects to nothing yet.
func otlpFromEnvironment(ctx context.Context) (sdktrace.SpanExporter, error) {
	variable, endpoint := otlpSetting("ENDPOINT")
	if endpoint == "" || setting("OTEL_SDK_DISABLED") == "true" || setting("OTEL_TRACES_EXPORTER") == "none" {
		return nil, nil
	}
	// The SDK would send to localhost instead. The value is not shown, as it may hold a password.
	u, err := url.Parse(endpoint)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return nil, fmt.Errorf("%s: expected a URL that begins with http:// or https://, for gRPC too", variable)
	}
	retry := otlptracehttp.RetryConfig{Enabled: true, InitialInterval: time.Second, MaxInterval: 3 * time.Second}
	switch variable, protocol := otlpSetting("PROTOCOL"); protocol {
	case "grpc":
		return otlptracegrpc.New(ctx, otlptracegrpc.WithTimeout(batchTimeout()), otlptracegrpc.WithRetry(otlptracegrpc.RetryConfig(retry)))
	case "", "http/protobuf", "http/json":
		return otlptracehttp.New(ctx, otlptracehttp.WithTimeout(batchTimeout()), otlptracehttp.WithRetry(retry))
	default:
		return nil, fmt.Errorf("%s: expected http/protobuf, http/json or grpc, found %q", variable, protocol)
	}
}

// batchTimeout covers all tries of a batch. The SDK's default of 10 seconds would not outlast a collector's restart.
func batchTimeout() time.Duration {
	_, value := otlpSetting("TIMEOUT")
	if milliseconds, err := strconv.Atoi(value); err == nil {
		return time.Duration(milliseconds) * time.Millisecond
	}
	return 30 * time.Second
}

// otlpSetting prefers the variable for traces to the one for all signals.
func otlpSetting(name string) (variable, value string) {
	variable = "OTEL_EXPORTER_OTLP_TRACES_" + name
	if setting(variable) == "" {
		variable = "OTEL_EXPORTER_OTLP_" + name
	}
	return variable, setting(variable)
}

func setting(variable string) string { return strings.ToLower(strings.TrimSpace(os.Getenv(variable))) }
