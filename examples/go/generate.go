// Package gameanalyzer generates the stubs in v1, with protoc and the plugins that go.mod pins.
package gameanalyzer

//go:generate go build -o bin/ tool
//go:generate protoc -I ../../proto --plugin=bin/protoc-gen-go --plugin=bin/protoc-gen-go-grpc --go_out=module=gameanalyzer:. --go-grpc_out=module=gameanalyzer:. gameanalyzer/v1/game_analyzer.proto
