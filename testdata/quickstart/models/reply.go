package models

// snippet:start reply

// Reply is one message about a ticket.
type Reply struct {
	ID          uint
	TicketID    uint
	Minutes     int `gorm:"comment:Time spent"`
	Body        string
	UploadToken string
}

// snippet:end reply
