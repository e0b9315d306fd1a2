name: Larkspur Scheduling
tickets: 260
users:
  - {login: alice, name: Alice Moreau, role: manager, team: accounts}
  - {login: bob, name: Bob Okafor, role: agent, team: technical}
  - {login: priya, name: Priya Raman, role: agent, team: technical}
  - {login: jonas, name: Jonas Lindqvist, role: agent, team: billing}
  - {login: mei, name: Mei Tanaka, role: agent, team: billing}
  - {login: tomas, name: Tomás Ferreira, role: agent, team: accounts}
  - {login: wendy, name: Wendy Achterberg, role: writer, team: technical}
  - {login: frank, name: Frank Dubois, role: agent, team: technical, left: true}
customers:
  - {name: Harbourview Dental, contact: Nora Quigley, country: IE, plan: enterprise, seats: 240}
  - {name: Kestrel Physio, contact: Sam Whitlock, country: GB, plan: business, seats: 85}
  - {name: Alpenblick Klinik, contact: Jürgen Maurer, country: DE, plan: enterprise, seats: 410}
  - {name: Maison Verdier, contact: Élodie Verdier, country: FR, plan: team, seats: 14}
  - {name: Brightwater Vets, contact: Hana Kowalski, country: GB, plan: business, seats: 62}
  - {name: Oakhollow Tutors, contact: Marcus Bell, country: US, plan: team, seats: 22}
  - {name: Fjordlys Spa, contact: Ingrid Solheim, country: "NO", plan: business, seats: 48}
  - {name: Copperleaf Legal, contact: Denise Archer, country: US, plan: enterprise, seats: 175}
  - {name: Studio Marchetti, contact: Luca Marchetti, country: IT, plan: free, seats: 3}
  - {name: Nordlicht Fahrschule, contact: Petra Hennig, country: DE, plan: team, seats: 18}
  - {name: Juniper Midwives, contact: Aoife Brennan, country: IE, plan: team, seats: 11}
  - {name: Tulpenhof Optiek, contact: Daan Visser, country: NL, plan: business, seats: 37}
  - {name: Redfern Barbers, contact: Kofi Mensah, country: GB, plan: free, seats: 4}
  - {name: Clínica Almendro, contact: Lucía Ortega, country: ES, plan: business, seats: 71}
  - {name: Pinecrest Driving, contact: Walt Jensen, country: US, plan: team, seats: 9}
  - {name: Atelier Sauvage, contact: Marc Renaud, country: FR, plan: free, seats: 2}
  - {name: Rheinufer Therapie, contact: Sabine Voigt, country: DE, plan: business, seats: 54}
  - {name: Saltmarsh Yoga, contact: Tess Holloway, country: GB, plan: team, seats: 12}
problems:
  - team: technical
    tags: [calendar, bug]
    subjects: [Calendar sync stopped, Bookings missing from Outlook, Calendar shows stale slots]
    body: New bookings have not reached our staff calendars since this morning.
    fix: The calendar's permission had expired. Reconnecting it brought the bookings back.
  - team: billing
    tags: [invoice, refund]
    subjects: [Charged twice this month, Duplicate payment on our card, Refund for a double charge]
    body: Our statement shows the same invoice paid twice. Please refund one payment.
    fix: We have refunded the second payment. It should arrive within five working days.
  - team: accounts
    tags: [login, sso]
    subjects: [SSO login loops, SAML error after certificate change, Staff cannot sign in with SSO]
    body: Signing in through our identity provider returns us to the login page.
    fix: Your provider had a new signing certificate. Uploading it restored single sign-on.
  - team: technical
    tags: [reminders, bug]
    subjects: [SMS reminders not sent, Reminders arrive an hour late, Clients get two reminders]
    body: Several clients missed appointments because their reminders were wrong.
    fix: The location's time zone was wrong. Reminders now go out on time.
  - team: billing
    tags: [invoice]
    subjects: [VAT number missing from invoice, Wrong address on invoice, Invoice needs a PO number]
    body: Our accountant cannot accept the last invoice as it stands.
    fix: We have updated your billing details and reissued the invoice.
  - team: accounts
    tags: [login]
    subjects: [Password reset email never arrives, Locked out after changing phones, Lost two-factor device]
    body: Our receptionist cannot get into her account.
    fix: We confirmed her identity with your administrator and reset her sign-in.
  - team: technical
    tags: [api]
    subjects: [Webhooks time out, API returns 429 during import, Webhook signature does not match]
    body: Our integration has been failing since we moved it to a new server.
    fix: Answering first and processing afterwards, with retries that back off, cleared the errors.
  - team: technical
    tags: [export, bug]
    subjects: [CSV export garbles accents, Export stops at 10000 rows, Monthly report will not download]
    body: We need last month's bookings in a spreadsheet, and the export is unusable.
    fix: We fixed the export, and have sent you the complete file.
  - team: billing
    tags: [plan]
    subjects: [Add seats mid-year, Move to annual billing, Downgrade at renewal]
    body: We would like to change our plan. What would it cost?
    fix: The change is made, and the difference is prorated on your next invoice.
  - team: technical
    tags: [outage]
    subjects: [Booking page is down, Booking widget shows a blank box, Error 502 on the booking page]
    body: Clients cannot book at all. We are taking appointments by phone.
    fix: A faulty release was rolled back, and the booking page is up again.
  - team: accounts
    tags: [privacy]
    subjects: [Delete a client's data, Request for a data processing agreement, Where is our data stored]
    body: We have a GDPR request to answer by the end of the month.
    fix: We have sent the documents and confirmation that you need.
  - team: billing
    tags: [plan, churn-risk]
    subjects: [Thinking of cancelling, Price rise is too steep, Cancel our subscription]
    body: A competitor has quoted us much less. We are reviewing our contract.
    fix: We have agreed to hold your current price for another year.
  - team: technical
    tags: [feature-request]
    subjects: [Waiting list for full classes, Recurring appointments every six weeks, Dark mode for the front desk]
    body: This would save our front desk a lot of time. Is it planned?
    fix: We have passed this to the product team, and will tell you when it ships.
articles:
  - {section: technical, title: Reconnect a calendar, body: "Calendar sync stops when its permission expires. Open Settings, choose Calendars and select Reconnect. Missed bookings are copied within ten minutes."}
  - {section: accounts, title: Set up single sign-on, body: "Larkspur supports SAML single sign-on (SSO) on the business and enterprise plans. Upload your identity provider's metadata, and upload it again whenever its certificate changes."}
  - {section: billing, title: How refunds work, body: "A duplicate or mistaken payment is refunded to the original card within five working days. Annual plans can be refunded in full during the first 30 days."}
  - {section: accounts, title: Reset a password, body: "Choose Forgot password on the login page. The reset link lasts one hour. If no email arrives, check the spam folder or ask an administrator to send a new link."}
  - {section: accounts, title: Recover two-factor authentication, body: "Sign in with a recovery code if you have lost your phone. Without one, an administrator can turn off two-factor authentication for your account."}
  - {section: technical, title: Reminders and time zones, body: "SMS and email reminders follow the time zone of the location, not of the client. Check it under Locations if reminders arrive early or late."}
  - {section: technical, title: Verify webhook signatures, body: "Each webhook carries an HMAC signature of its raw body. Answer within five seconds; a timeout is retried eight times over one day."}
  - {section: technical, title: API rate limits, body: "The API allows 600 requests a minute. Beyond that it answers 429 with a Retry-After header. Use the bulk endpoint for an import."}
  - {section: billing, title: Change the details on an invoice, body: "Add a VAT number, address or purchase order under Billing. An invoice from the last 90 days can be reissued with the new details."}
  - {section: billing, title: Add or remove seats, body: "New seats are prorated to the renewal date. Removed seats stay usable until renewal, and are not refunded."}
  - {section: technical, title: Export bookings to CSV, body: "Exports are UTF-8. In Excel, use Import rather than Open to keep accents. A large export is sent by email."}
  - {section: accounts, title: Answer a GDPR request, body: "Open the client's profile to export or erase their personal data. Erased data leaves our backups after 35 days. All data is stored in the EU."}
  - {section: technical, title: Waiting lists, draft: true, body: "When a class is full, clients can join a waiting list, and are offered a place as soon as someone cancels."}
  - {section: billing, title: Next year's prices, draft: true, body: "The team and business plans rise by six percent at their first renewal after April."}
