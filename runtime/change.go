package runtime

import "github.com/agentkit/agentkit/runtime/internal/engine/write"

type (
	// A Change is one write, made or asked for, as one viewer may see it. Its Text method
	// describes it in plain lines.
	Change = write.Change
	// A RecordChange is one record's part in a [Change].
	RecordChange = write.RecordChange
	// A FieldChange has a field's values, From and To, as a result prints them.
	FieldChange = write.FieldChange
	// A ChangeQuery picks changes. A field that is zero picks any.
	ChangeQuery = write.Query
	// A ChangeStatus is how far a change has come.
	ChangeStatus = write.Status
)

// The statuses.
const (
	// ChangeWaiting waits for a person.
	ChangeWaiting = write.Waiting
	// ChangeApproved waits for the agent to repeat its call.
	ChangeApproved = write.Approved
	ChangeApplied  = write.Applied
	ChangeRejected = write.Rejected
	// ChangeExpired was not approved in time, or its approval was not used in time.
	ChangeExpired = write.Expired
	// ChangeReplaced was approved, but that approval no longer held when the agent
	// repeated its call, which then became a new change.
	ChangeReplaced = write.Replaced
	// ChangeUnknown is an action without a transaction that has started, and has not
	// reported success.
	ChangeUnknown = write.Started
)
