ARG GO_IMAGE=golang:1.26

FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
RUN go install github.com/google/go-licenses/v2@v2.0.1
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X genstamp.io/genstamp/internal/process/buildinfo.Version=$VERSION" -o /out/ ./cmd/...
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH scripts/notices ./cmd/... >/out/THIRD_PARTY_NOTICES.txt

# The programs are static, and need no other file. scripts/release-steps.sh makes the same layout.
FROM scratch
COPY --from=build /out/ /
USER 65532:65532
ENTRYPOINT ["/webhook"]
