package server

import (
	"context"

	"github.com/agentkit/agentkit/runtime/server/internal/wire"
)

const (
	searchTools  = "search_tools"
	describeTool = "describe_tool"
	executeTools = "execute_tools"
	invokeTool   = "invoke_tool"
)

var reservedNames = []string{searchTools, describeTool, executeTools, invokeTool}

type metaFunc func(*Server, context.Context, request) (wire.Result, error)

type finder struct{}

func newFinder([]*entry) *finder { return nil }

func metaTools() []*entry { return nil }

func (s *Server) unrelayed(_ context.Context, _ request, err error) error { return err }
