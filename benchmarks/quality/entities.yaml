# Model-labelled. Each line is one person or thing, as a regular expression for its names. The notes
# that mention it are those in which a name stands; for namesakes they are listed by date.
de:
  - names: ((Heim)?server )?Atlas|Heimserver
    notes: [2024-01-14, 2024-06-08, 2024-11-18, 2025-06-21]
  - names: (Kater )?Atlas
    notes: [2024-04-22, 2025-05-04]
  - names: Jonas( Wiedekind)?
    notes: [2024-02-03, 2024-09-01, 2025-09-07]
  - names: Jonas|(Jonas )?Brückl
    notes: [2024-02-20, 2024-07-15, 2025-03-23]
  - names: Mareike( Tannhof)?
  - names: Gerold( Tannhof)?
  - names: Lotte
  - names: (Dr\. |Frau )?(Henrike )?Falkenrath
  - names: (Tobias |Tobi )?Ehrlinger
  - names: (Ottmar |Herr )?Griesbeck
  - names: (Dr\. )?(Selma )?Okur
  - names: Yasemin Karadag
  - names: Bodo( Reinwald)?
  - names: Baumschule Reinwald
  - names: Ilka( Sommerfeld)?
  - names: Knut( Hellwege)?
  - names: Backstube Hellwege
  - names: (Ruderverein|RV) Möwe( Lindach)?
  - names: Stadtwerke Lindach
  - names: (Vierer )?Libelle
  - names: (Achter )?Kranich
  - names: Postgres(QL)?
  - names: Debian 11
  - names: Debian 12
  - names: Nextcloud
  - names: Jellyfin
  - names: Home Assistant
  - names: restic
  - names: Nordspeicher
  - names: Tresorwolke
  - names: Windkontor
  - names: Kassel
  - names: Freiburg
  - names: Celle
  - names: (Skoda )?Octavia
  - names: Klinikum Auental
  - names: Geburtshaus Sonnenhof
  - names: Ramipril
en:
  - names: (booking service )?Mercury( booking service)?
    notes: [2024-02-12, 2024-04-18, 2024-07-02, 2024-12-10, 2025-03-17, 2025-06-30]
  - names: (planet )?Mercury
    notes: [2024-05-27]
  - names: Sam|(Sam )?Okonkwo
    notes: [2024-01-22, 2024-02-12, 2024-04-18, 2024-12-10]
  - names: Sam|(Sam )?Lindqvist
    notes: [2024-01-22, 2024-08-19, 2025-06-30]
  - names: (Robert|Bob)( Ashgrove)?
  - names: Priya(nka)?( Raghunathan)?
  - names: (Margaret|Maggie)( Dunleavy)?
  - names: Wei( Zhang)?
  - names: Fiona( MacAlister)?
  - names: Callum Reid
  - names: Gwen( Pritchard)?
  - names: Idris Bevan
  - names: (Imogen )?Varley
  - names: Marcus( Oyelaran)?
  - names: Delia( Thornquist)?
  - names: Skerry( Ferries)?
  - names: Baltic Link
  - names: Harbour Hopper
  - names: Northline Shipping
  - names: Solent Lines
  # The notes that say "we" speak of it too.
  - names: Larkspur( Labs)?
    notes: [2024-01-22, 2024-02-12, 2024-03-05, 2024-04-18, 2024-07-02, 2024-08-19, 2024-12-10,
            2025-01-20, 2025-02-24, 2025-03-17, 2025-06-30]
  - names: Postgres(QL)?
  - names: MySQL
  - names: Cloudmoor
  - names: Steinhost
  - names: Postwren
  - names: Mailheron
  - names: Bristol
  - names: Cardiff
  - names: Cardiff Bay 10K
  - names: Snowdonia Marathon
  - names: (Taff )?Striders
  - names: The Salt Ledger
  - names: Low Water
