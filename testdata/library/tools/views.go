// Package tools exposes every model of the library through a view.
package tools

import "github.com/agentkit/agentkit/testdata/library/models"

//go:generate go tool agentkit generate

//agentkit:resource fields=id,handle,email,standing,group,forum_user_id,oidc_subject,last_visit,created_at,deleted_at
//agentkit:resource searchable=handle filterable=standing,group,last_visit key=handle order=-created_at include=Loans:Loan,Courses
//agentkit:description People who borrow things.
//agentkit:field Standing values=0:guest,1:regular,2:steward
//agentkit:field Email restricted filterable description="Where reminders go."
type Member = models.Member

//agentkit:resource fields=ID,Name,Visit.Street,Visit.Town,bill_town,Pin.X,Router,Default,ParentID include=Parent
//agentkit:resource filterable=Default,Router,ParentID sortable=visit_town
type Depot = models.Depot

//agentkit:resource name=item fields=id,memo,label,code,wear,deposit,weight_kg,max_loan,order,created_at
//agentkit:resource filterable=wear,deposit,max_loan sortable=order searchable=label,memo abilities=get,list,search,aggregate
//agentkit:field Wear values=new,scuffy,broken
type Tool = models.Tool

//agentkit:resource fields=id,tool_id,out_at,due_at,back_at,late_fee,stars,extensions include=Member,Tool denied=never
//agentkit:resource filterable=out_at,due_at,back_at,stars version=1 successor=LoanV2 removal=2030-01-31
//agentkit:field DueAt as=date
//agentkit:field DeletedAt quiet
type Loan = models.Loan

//agentkit:resource name=loan version=2 fields=id,due_at requires=loans:read maxResults=500
//agentkit:field DeletedAt quiet
type LoanV2 = models.Loan

//agentkit:resource fields=reminder_no,subject,created_at,sent_ms filterable=created_at
//agentkit:field ReminderNo as=string
//agentkit:field CreatedAt as=unix
//agentkit:field SentMs as=unixmilli
type Reminder = models.Reminder

//agentkit:resource fields=id,status,punch_tokens filterable=status
//agentkit:field Status values=1:open,2:spent,3:binned
type Voucher = models.Voucher

//agentkit:resource fields=slug,title,seats,from,to filterable=from sortable=to
type Course = models.Course

//agentkit:resource fields=depot_id,aisle,level,free filterable=free
type ShelfSlot = models.ShelfSlot

//agentkit:resource fields=member_id,at,reader_ip,granted searchable=reader_ip filterable=granted abilities=list,search,aggregate
type DoorSwipe = models.DoorSwipe

//agentkit:resource fields=key,value
//agentkit:field Key allowSecret
//agentkit:field Value restricted
type Knob = models.Knob

//agentkit:resource fields=id,reviewer,score,booked,contact,supplier,urgency,quote denied=always
//agentkit:resource filterable=reviewer,score,booked,supplier,urgency,quote sortable=booked
type Repair = models.Repair

//agentkit:resource fields=id,parts abilities=get
type RepairParts = models.Repair

//agentkit:resource fields=id,user,celsius,humidity,open,level,note,checked,sensor,batch,taken,nanos
//agentkit:resource filterable=user,celsius,open,checked,sensor,batch,taken,nanos
//agentkit:field Nanos as=unixnano
type Reading = models.Reading
