\name{square}
\alias{square}
\alias{area}
\title{Squares}
\description{Makes a \emph{square}, 100\% of the time. % not shown
}
\usage{
square(side = usual_side)
\method{area}{square}(x, \dots)
}
\arguments{
  \item{side}{The length of a side, as for \code{\link[rulers]{metres}}.}
}
\details{
  \itemize{
    \item The area is \eqn{s^2}{s squared}.
  }
}
\examples{
cat(area(square(7 \%\% 4)), "\\n")
\dontrun{stop("never")}
}
