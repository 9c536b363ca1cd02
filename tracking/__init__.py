"""From depth images to tracked people with fitted bodies. docs/architecture.md has the data flow and a glossary."""
